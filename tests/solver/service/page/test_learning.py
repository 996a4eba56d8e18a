import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import osama
from browsing import begin, go_back, keys_for, lose, options, press, set_option, text_file
from support import CLEAN, VARIANTS, serving

pytestmark = pytest.mark.slow
TENS_FIRST = osama.spell(sorted(osama.STANDARD.deck, key=lambda card: (-card.value, card.rank)))


def test_a_win_names_osama_and_can_be_reviewed(desktop, address):
    begin(desktop, address)
    desktop.keyboard.type(keys_for("ms:617", osama.solve("ms:617").line))
    expect(desktop.locator("#message")).to_contain_text(re.compile(r"You won in a single pass! Osama is the \w+ of"))
    desktop.click("#review-it")
    expect(desktop.locator("#findings > .verdict summary")).to_have_text("You won this pass.")
    expect(desktop.locator("#figures")).to_contain_text(re.compile(r"gave away [\d.]+ points. The luck .* gave you"))


def test_an_osama_who_was_never_dealt_leaves_the_stock(page, address):
    deal = next(str(deal) for deal in osama.RandomDeals(2000) if osama.solve(deal).line[-1].dealt == 51)
    begin(page, address, deal)
    page.keyboard.type(keys_for(deal, osama.solve(deal).line))
    expect(page.locator("#lineup")).to_have_text("Osama")
    expect(page.locator("#stock")).to_have_text("")


def test_cards_are_picked_by_touch_and_a_refusal_says_why(page, address):
    def pick(*names):
        for name in names:
            page.locator("#lineup").get_by_label(name).tap()

    begin(page, address)
    press(page, "ddd", 7)
    expect(page.locator("#lineup .end")).to_have_text(["left end", "right end"])
    pick("7 of diamonds", "5 of spades", "8 of clubs")
    expect(page.locator("#message")).to_contain_text("total 20, but are not all at the ends")
    pick("7 of diamonds", "ace of diamonds", "5 of clubs")
    expect(page.locator("#message")).to_contain_text("total 13, not 10, 20 or 30.")
    press(page, "uh", 6)
    expect(page.locator("#takes small").first).to_contain_text("≈")
    pick("7 of diamonds", "5 of spades", "8 of clubs")
    expect(page.locator("#lineup .card")).to_have_count(3)


@pytest.mark.parametrize("deal", [TENS_FIRST, "ms:51"], ids=["four", "three"])
def test_every_triplet_on_offer_can_be_read_on_a_phone(page, address, deal):
    begin(page, address, deal)
    press(page, "dddh", 7)
    expect(page.locator("#takes small").nth(2)).to_contain_text("%")
    overflows = (
        "buttons => buttons.filter(b => b.scrollWidth > b.clientWidth || b.scrollHeight > b.clientHeight).length"
    )
    assert page.locator(".choices button").evaluate_all(overflows) == 0


def be_warned(page, address):
    """Take the last tens, with 34 cards in the stock, and type on regardless."""
    begin(page, address, "T " * 15 + "5 T 5 5 5 " + "1 2 3 4 6 7 8 9 " * 4)
    page.keyboard.type("1dd1" + "ddd1" * 4 + "dd")
    expect(page.locator("#question")).to_contain_text("no ten to be Osama")


@pytest.mark.parametrize(("answer", "in_play"), [("no", 37), ("yes", 34)])
def test_keys_count_from_the_moment_that_a_warning_is_answered(page, address, answer, in_play):
    be_warned(page, address)
    answer_and_deal = """button => {
        button.click();
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "d", bubbles: true }));
    }"""
    page.locator(f"#question-{answer}").evaluate(answer_and_deal)  # in one go, before the dialog reports its closing
    page.keyboard.press("h")  # a hint comes after every move that was asked for
    expect(page.locator("#message")).to_contain_text(re.compile("fatal|Each choice"))
    assert (page.inner_text("#standing"), page.inner_text("#stock")) == (f"Pass 1 · {in_play} in play", "33")


def test_a_fatal_move_is_warned_of_and_a_pass_reshuffled(page, address):
    be_warned(page, address)
    page.get_by_text("Think again").tap()
    expect(page.locator("#question")).to_be_hidden()
    page.keyboard.type("d" * 35)
    expect(page.locator("#standing")).to_have_text("Pass 2 · 37 in play")
    expect(page.locator("#stock")).to_have_text("33")  # the keys typed before the warning were dropped
    page.tap("#review-it")
    expect(page.locator("#review .words .count")).to_have_text(re.compile(r"Step \d+ of 54"))


def test_a_review_shows_where_a_game_was_lost_and_goes_back_there(page, address):
    turns = lose(page, address).turns
    slip, fatal = next(turn for turn in turns if turn.lost_first_pass), next(turn for turn in turns if turn.why_fatal)
    page.tap("#review-it")
    expect(page.locator("#findings > .slip")).to_contain_text(f"with {slip.position.dealt} cards dealt")
    expect(page.locator("#findings > .fatal")).to_contain_text(fatal.why_fatal)
    expect(page.locator("#graph circle")).to_have_count(2)
    page.check("#best-line")
    for _ in range(17):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#review .caption")).to_contain_text("Won")
    go_back(page, "fatal")
    expect(page.locator("#stock")).to_have_text(str(len(fatal.position.stock)))
    expect(page.locator("#lineup .card")).to_have_count(len(fatal.position.lineup))


def test_deals_are_made_to_order_and_have_names_that_others_accept(page, address):
    begin(page, address)
    set_option(page, "#kind", "3-4")
    page.tap("#new")
    expect(page.locator("#deal-name")).to_contain_text("seed:")
    name = page.text_content("#deal-name")
    assert next(osama.solve_records([name], grade=True))["detours"] in (3, 4)
    page.clock.set_fixed_time("2031-02-03T12:00:00")
    page.tap("#daily")
    expect(page.locator("#deal-name")).to_have_text(next(iter(osama.DealsToOrder(1, 20310203))).name)
    page.tap("#show-options")
    page.tap("#solve-it")
    expect(page.locator("#solution")).to_contain_text("For deal seed:20310203:")


def test_a_verdict_follows_the_rules_and_says_which_they_are(page, address):
    page.goto(address + "#solve")
    for text, problem in ((CLEAN[0][3:], "3C is missing"), (CLEAN[0] + " JK JK", "Two jokers"), ("A " * 2000, "file")):
        page.fill("#deal", text)
        page.click("#solve-form .main", delay=400)
        expect(page.locator("#problem")).to_contain_text(problem)
        page.click("#dismiss")
    page.fill("#deal", "ms:617")
    page.click("#solve-form .main")
    expect(page.locator("#verdict")).to_contain_text("Winnable in the first pass")
    page.select_option("#solve-variant select", "9,19,29")
    expect(page.locator("#verdict")).to_contain_text("Not winnable in the first pass")
    expect(page.locator("#solved-for")).to_have_text("For deal ms:617, totals 9, 19 or 29.")


def test_the_rule_card_is_for_the_game_or_says_that_it_is_not(page, address):
    begin(page, address, "ms:617&targets=9,19,29")
    page.get_by_role("link", name="Rules", exact=True).click()
    expect(page.locator("#ladder li").first).to_contain_text("Never discard the last 7")
    expect(page.locator("#partners th")).to_have_text(list(osama.RuleCard.shipped(VARIANTS[1]).partners))
    page.select_option("#rules-variant select", "10,20,30")
    expect(page.locator("#card-for")).to_contain_text("Your game on the table has other rules: totals 9, 19 or 29")
    with page.expect_download() as download:
        page.tap("#print")
    assert download.value.path().read_text() == osama.card_page(osama.RuleCard.shipped())


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_every_card_prints_on_one_page(desktop, paper):
    for variant in VARIANTS:
        desktop.set_content(osama.card_page(osama.RuleCard.shipped(variant)))
        assert len(re.findall(rb"/Type /Page\b", desktop.pdf(format=paper))) == 1


def test_a_wrong_token_says_so(page, tmp_path):
    with serving(tmp_path, "--token", "sixteen letters or more") as (_, address):
        page.goto(address + "#compare")
        page.fill("#token", "a guess")
        page.keyboard.press("Enter")
        expect(page.locator("#token-wrong")).to_be_visible()
        expect(page.locator("#token")).to_have_value("")
        page.fill("#token", "sixteen letters or more")
        page.keyboard.press("Enter")
        expect(page.locator("#strategies li")).to_have_count(3)


@pytest.mark.parametrize("device", ["page", "desktop"])
def test_every_screen_is_accessible_and_fits(request, address, device, tmp_path):
    page = request.getfixturevalue(device)

    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        found = Axe().run(page, options={"resultTypes": ["violations"]})
        assert not found.violations_count, found.generate_report()
        widest = "all => Math.max(...all.map(each => each.getBoundingClientRect().right))"
        assert page.locator("css=:not(.scrolls *)").evaluate_all(widest) <= page.viewport_size["width"]

    begin(page, address)
    press(page, "ddh", 6)
    check(".best")
    with options(page):
        check("#options")
    lose(page, address)
    page.click("#review-it")
    check("#reviewed")
    page.goto(address + "#solve?deal=ms:617")
    page.set_input_files("#file", text_file(f"{device}.txt", "\n".join([*CLEAN, CLEAN[0][3:]])))
    check(f".job:has-text('{device}.txt') li a")
    page.goto(address + "#rules")
    check("#card")
    page.click("#next-offer")
    page.click("#say-safe", delay=400)
    check("#offer-answer p")
    page.goto(address + "#compare")
    check("#strategies li")
    page.fill("#games", "300")
    page.click("#compare-form .main")
    check(".job img[src]")
    page.get_by_text("Delete").locator("visible=true").first.click()
    check("#question")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.get_by_text("Download report").first.click()
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    check("table")
