import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import osama
from support import CLEAN, serving

BROWSER = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
NO_BROWSER = "the page is not tested: there is no chromium on PATH or in $CHROMIUM"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not BROWSER, reason=NO_BROWSER)]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def page(browser):
    """A phone. Nothing may go wrong in a script, be fetched from elsewhere, or overflow the screen."""
    page = browser.new_page(viewport={"width": 380, "height": 760})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: "://127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 380
    page.close()
    assert faults == []


def test_a_game_is_won_by_keyboard(page, address):
    page.goto(address + "#play?deal=ms:617")
    expect(page.locator("#lineup .card")).to_have_count(4)
    now = osama.Position.start(osama.parse_deal("ms:617").cards)
    for before, move, after in now.walk(osama.solve("ms:617").line):
        page.keyboard.type("d" * (before.dealt - now.dealt) + str(before.moves.index(move) + 1))
        now = after
    expect(page.locator("#message")).to_have_text("You won, and in a single pass!")
    page.keyboard.press("n")
    expect(page.locator("#standing")).to_contain_text("52 in play")


def test_cards_are_taken_by_touch_with_hints_and_undo(page, address):
    page.goto(address + "#play?deal=ms:617")
    page.click("#stock")
    page.click("#stock")
    expect(page.locator("#lineup .card")).to_have_count(6)
    page.click("#hint")
    expect(page.locator("#choices small").first).to_contain_text("estimate")
    for name in ("7 of diamonds", "5 of spades", "8 of clubs"):
        page.get_by_label(name).click()
    expect(page.locator("#lineup .card")).to_have_count(3)
    page.click("#undo")
    expect(page.locator("#lineup .card")).to_have_count(6)


def test_a_fatal_move_is_warned_of_and_a_pass_reshuffled(page, address):
    deck = "T " * 15 + "5 T 5 5 5 " + "1 2 3 4 6 7 8 9 " * 4
    page.goto(f"{address}#play?deal={deck}")
    expect(page.locator("#lineup .card")).to_have_count(4)
    page.keyboard.type("1dd1" + "ddd1" * 4)
    expect(page.locator("#reason")).to_contain_text("no ten to be Osama")
    page.get_by_text("Think again").click()
    expect(page.locator("#warning")).to_be_hidden()
    page.keyboard.type("d" * 35)
    expect(page.locator("#standing")).to_have_text("Pass 2 · 37 in play")


def test_a_shared_link_gives_the_same_deal(page, address):
    page.goto(address)
    page.check("#jokers")
    expect(page).to_have_url(re.compile("jokers=true"))
    link, lineup = page.url, page.inner_text("#lineup")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#standing")).to_contain_text("54 in play")
    assert page.inner_text("#lineup") == lineup


def test_a_solution_is_stepped_through(page, address):
    page.goto(address + "#solve")
    page.fill("#deal", CLEAN[0][3:])
    page.click("#solve-form button")
    expect(page.locator("#problem")).to_contain_text("3C is missing")
    page.fill("#deal", CLEAN[0])
    page.click("#solve-form button")
    expect(page.locator("#step-lineup .lit")).to_have_count(3)
    for _ in range(17):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#step")).to_have_text("Won.")


def test_a_file_is_solved_and_its_name_stays_text(page, address):
    name = "<img src=x onerror=oops()>.txt"
    page.goto(address + "#solve")
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": "\n".join(CLEAN).encode()})
    job = page.locator(".job", has_text=name)
    expect(job).to_contain_text("2 of 3 deals")
    with page.expect_download() as download:
        job.get_by_text("Download results").click()
    assert len(download.value.path().read_text().splitlines()) == 4
    job.get_by_text("Delete").click()
    expect(job).to_have_count(0)


def test_strategies_are_compared(page, address):
    page.goto(address + "#compare")
    page.get_by_label("lookahead", exact=True).uncheck()
    page.fill("#games", "700")
    page.click("#compare-form button")
    job = page.locator(".job", has_text="700 games")
    expect(job).to_contain_text("safe beats greedy")
    expect(job.locator("img").first).to_have_js_property("naturalWidth", 1350)


def test_the_rule_card_behind_a_token(page, tmp_path):
    with serving(tmp_path, "--token", "sixteen letters or more") as (_, address):
        page.goto(address + "#rules")
        page.fill("#token", "sixteen letters or more")
        page.keyboard.press("Enter")
        expect(page.locator("#ladder li").first).to_contain_text("Never discard the last ten")
        page.select_option("#targets", "9,19,29")
        expect(page.locator("#ladder li").first).to_contain_text("Never discard the last 7")
