"""The Rules screen is enough to play from, and prints as the one-page card."""

import re

import pytest
from playwright.sync_api import expect

import osama
from browsing import enter
from osama.secret_rules.guide import guide_to
from support import VARIANTS

pytestmark = pytest.mark.slow


def show(page, variant):
    """Choose a variant on the Rules screen. Returns the words that its card should have."""
    page.select_option("#rules-variant select", variant.totals)
    if page.is_checked("#rules-variant input") != variant.jokers:
        page.click("#rules-variant input")
    low, middle, high = variant.targets
    jokers = ", with jokers" if variant.jokers else ""
    expect(page.locator("#card-for")).to_have_text(f"This card is for totals {low}, {middle} or {high}{jokers}.")
    expect(page.locator("#card")).to_be_visible()
    return guide_to(osama.RuleCard.shipped(variant))


def open_rules(page, address):
    page.goto(address + "#rules")
    expect(page.locator("#card")).to_be_visible()


def words_of_the_card(page):
    return page.inner_text("body").partition("he secret rules")[2].split()


def test_the_screen_has_the_game_and_every_rules_steps_and_example(page, address):
    open_rules(page, address)
    for words in ("You win when", "(J, Q, K) are tens", "in this order", "The stock holds"):
        expect(page.locator("#card")).to_contain_text(words)
    for variant in (osama.STANDARD, osama.Rules(jokers=True)):
        rules = [rule for ladder in show(page, variant).ladders for rule in ladder.rules]
        expect(page.locator(".rule h3")).to_have_text([rule.heading for rule in rules])
        expect(page.locator(".rule ol li")).to_have_text([step for rule in rules for step in rule.steps])
        expect(page.locator(".rule .worked")).to_have_text([" ".join(rule.example) for rule in rules])


@pytest.mark.parametrize("device", ["page", "desktop"])
def test_the_table_of_partners_stays_in_view_beside_each_rule(request, address, device):
    page = request.getfixturevalue(device)
    open_rules(page, address)
    for rule in page.locator(".rule").all():
        rule.evaluate("rule => rule.scrollIntoView({block: 'center'})")
        expect(page.locator("#partners")).to_be_in_viewport(ratio=0.99)


def test_printing_the_screen_gives_the_card_on_one_page(desktop, address):
    open_rules(desktop, address)
    for variant in VARIANTS:
        show(desktop, variant)
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", desktop.pdf(format=paper))) == 1, (variant, paper)

    desktop.emulate_media(media="print")
    from_the_screen = words_of_the_card(desktop)
    desktop.goto("about:blank")
    desktop.set_content(osama.card_page(osama.RuleCard.shipped(VARIANTS[-1])))
    assert from_the_screen == words_of_the_card(desktop)


def test_a_phone_has_links_to_the_rules(page, address):
    open_rules(page, address)
    page.get_by_role("link", name="Rule 3").tap()
    heading, table = page.locator("#ladder h3").nth(2), page.locator("#partners").bounding_box()
    expect(heading).to_be_in_viewport(ratio=1)
    assert heading.bounding_box()["y"] >= table["y"] + table["height"]


def test_practice_gives_each_rule_its_turn(page, address):
    open_rules(page, address)
    answers = []
    for _ in range(6):
        enter(page, "#next-offer")
        expect(page.locator("#say-fatal")).to_have_attribute("aria-disabled", "false")
        expect(page.locator("#offer .lit")).to_have_count(3)
        enter(page, "#say-fatal")
        answers.append(page.inner_text("#offer-answer"))
    assert sorted(
        re.findall(r"Right: it is fatal. That leaves .*?Rule (\d) decides", " ".join(answers), re.DOTALL)
    ) == ["1", "2", "3"]
    assert "10" not in page.inner_text("#offer-words") + page.inner_text("#offer-answer .small-cards")
    expect(page.locator("#practice-score")).to_have_text("You have 3 right of 6.")


def test_practice_keeps_its_variant_and_score_through_a_reload(page, address):
    open_rules(page, address)
    show(page, VARIANTS[1])
    enter(page, "#next-offer")
    page.locator("#offer:visible #say-safe").press("Enter")
    expect(page.locator("#practice-score")).to_contain_text("right of 1.")
    page.reload()
    expect(page.locator("#card-for")).to_contain_text("totals 9, 19 or 29")
    expect(page.locator("#practice-score")).to_contain_text("right of 1.")


def test_a_printed_card_names_its_variant(desktop, address):
    open_rules(desktop, address)
    expect(desktop.locator("#card")).to_contain_text("you lose about 3 games in 10,000")
    show(desktop, osama.Rules(True, (5, 15, 25)))
    with desktop.expect_download() as download:
        desktop.click("#print")
    assert download.value.suggested_filename == "osama-rules-5-15-25-jokers.html"
    assert "<title>Osama: The secret rules for totals 5, 15 or 25, with jokers" in download.value.path().read_text()
