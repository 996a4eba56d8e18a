"""The forms of Solve and Compare: what they keep, what they take a name to mean, and what they bring into view."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from browsing import hold, intercept
from support import CLEAN

pytestmark = pytest.mark.slow


def solve(page, text):
    page.fill("#deal", text)
    page.locator("#solve-form .main").press("Enter")


def test_a_name_from_play_brings_its_rules(page, address):
    page.goto(address + "#play?jokers=true&deal=seed:7:1")
    expect(page.locator("#deal-name")).to_have_text("seed:7:1")
    page.click("nav [href='#solve']")
    page.reload()
    solve(page, "seed:7:1")
    expect(page.locator("#solved-for")).to_have_text("For deal seed:7:1, totals 10, 20 or 30, with jokers.")
    solve(page, "seed:7:12")
    expect(page.locator("#solved-for")).to_have_text("For deal seed:7:12, totals 10, 20 or 30.")
    page.fill("#deal", "seed:7:1")
    page.locator("#solve-variant").get_by_label("Two jokers").uncheck()
    solve(page, " seed:7:1")
    expect(page.locator("#solved-for")).to_have_text("For deal seed:7:1, totals 10, 20 or 30.")


def test_a_name_from_elsewhere_can_state_its_rules_or_is_offered_both_ways(page, address):
    page.goto(address + "#solve")
    solve(page, "Deal seed:7:1, totals 5, 15 or 25, with jokers.")
    expect(page.locator("#solved-for")).to_have_text("For deal seed:7:1, totals 5, 15 or 25, with jokers.")
    solve(page, "seed:7:1")
    expect(page.locator("#namesake")).to_contain_text("With jokers, seed:7:1 is a different deal.")
    page.click("#solve-namesake")
    expect(page.locator("#solved-for")).to_have_text("For deal seed:7:1, totals 10, 20 or 30, with jokers.")


@pytest.mark.parametrize(("width", "height"), [(390, 844), (844, 390)])
def test_an_error_stands_below_the_text_to_be_mended(desktop, address, width, height):
    desktop.set_viewport_size({"width": width, "height": height})
    desktop.goto(address + "#solve")
    solve(desktop, CLEAN[0][3:])
    problem, text = desktop.locator("#problem"), desktop.locator("#deal")
    expect(problem).to_contain_text("3C is missing")
    expect(problem).to_be_in_viewport(ratio=1)
    expect(text).to_be_in_viewport(ratio=1)
    assert problem.bounding_box()["y"] >= text.bounding_box()["y"] + text.bounding_box()["height"]
    solve(desktop, CLEAN[0])
    expect(desktop.locator("#verdict")).to_be_in_viewport()
    expect(desktop.locator("#solve .next")).to_be_in_viewport(ratio=1)
    expect(problem).to_be_hidden()


def test_typed_text_survives_back_and_a_reload(page, address):
    page.goto(address + "#solve?deal=ms:617")
    expect(page.locator("#verdict")).to_be_visible()
    page.fill("#deal", "3C TC half a de")
    page.check("#grade")
    page.reload()
    expect(page.locator("#deal")).to_have_value("3C TC half a de")
    expect(page.locator("#grade")).to_be_checked()
    page.goto(address + "#solve?deal=ms:1")
    expect(page.locator("#solved-for")).to_contain_text("ms:1")
    page.go_back()
    expect(page.locator("#deal")).to_have_value("3C TC half a de")
    expect(page.locator("#solution")).to_be_hidden()


def test_a_solved_deck_is_there_after_another_screen_and_a_reload(page, address):
    page.goto(address + "#solve")
    solve(page, CLEAN[0])
    expect(page.locator("#verdict")).to_be_visible()
    for reloaded in ("solve", "compare"):
        for screen in ("compare", "solve"):
            page.click(f"nav [href='#{screen}']")
            expect(page.locator(f"#{screen}")).to_be_visible()
            if screen == reloaded:
                page.reload()
        expect(page.locator("#deal")).to_have_value(CLEAN[0])
        expect(page.locator("#verdict")).to_be_visible()


def test_a_seed_is_taken_exactly_or_refused(page, address):
    page.goto(address + "#compare")
    page.locator("#strategies li").last.get_by_text("Remove").click()
    page.fill("#games", "10")
    page.fill("#seed", str(2**53 + 1))
    page.press("#seed", "Enter")
    expect(page.locator("#problem")).to_contain_text("A seed is a whole number")
    page.fill("#seed", f" {2**53 - 1}.")
    page.press("#seed", "Enter")
    expect(page.locator("#compare-jobs")).to_contain_text(f"seed {2**53 - 1}")
    expect(page.locator("#compare-jobs")).to_contain_text("sorted by games won")


def test_compares_form_survives_back_and_a_reload(page, address):
    page.goto(address + "#compare")
    rows = page.locator("#strategies li")
    rows.first.get_by_label("Strategy").select_option("peek")
    rows.first.get_by_label("how many of the next cards it sees").fill("5")
    page.fill("#games", "123")
    page.check("#luck")
    page.select_option("#compare-variant select", "9,19,29")
    rows.last.get_by_text("Remove").click()
    page.goto(address + "healthz")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(rows).to_have_count(2)
        expect(rows.first.get_by_label("how many of the next cards it sees")).to_have_value("5")
        expect(page.locator("#games")).to_have_value("123")
        expect(page.locator("#luck")).to_be_checked()
        expect(page.locator("#compare-variant select")).to_have_value("9,19,29")


def test_a_deal_is_solved_once_the_server_can_be_reached(page, address):
    page.goto(address + "#solve")
    page.context.set_offline(True)
    solve(page, "ms:617")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect(page.locator("#verdict")).to_contain_text("Winnable")
    expect(page.locator("#problem")).to_be_hidden()


def test_a_comparison_that_got_no_answer_is_not_sent_twice(page, address):
    sent = []
    intercept(page, "jobs/compare", lambda route: (sent.append(route), route.abort()))
    page.goto(address + "#compare")
    page.click("#compare-form .main")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    expect(page.locator("#problem")).to_be_hidden()
    assert len(sent) == 1


def test_busy_buttons_have_enough_contrast(page, address):
    release = hold(page, "line")
    page.goto(address + "#solve")
    solve(page, "ms:617")
    expect(page.locator("#solve-form .main")).to_have_attribute("aria-busy", "true")
    for kind in ("main", ""):
        page.locator("#solve-form [aria-busy]").evaluate("(button, kind) => button.className = kind", kind)
        found = Axe().run(page, "#solve-form", options={"runOnly": ["color-contrast"]})
        assert not found.violations_count, found.generate_report()
    release()
    expect(page.locator("#verdict")).to_be_visible()
