import re
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import osama
from browsing import SIDEWAYS, begin, enter, lineup, listed_games, middle, press, set_option, tap_at, win

pytestmark = pytest.mark.slow
UPRIGHT, SHORT = {"width": 390, "height": 844}, {"width": 360, "height": 560}
DAILY = "seed:20261231:1"


def win_the_daily(page, address):
    page.clock.set_fixed_time("2026-12-31T12:00:00")
    begin(page, address)
    page.tap("#daily")
    expect(page.locator("#deal-name")).to_have_text(DAILY)
    win(page, DAILY)


def expect_won_daily(page):
    expect(page.locator("#deal-notes")).to_have_text("Deal of the day for 31 December 2026. You have won it.")


@pytest.mark.parametrize("hears", [True, False], ids=["awake", "asleep"])
def test_a_first_tab_finds_what_a_second_played(page, address, hears):
    if not hears:
        page.add_init_script("addEventListener('storage', (event) => event.stopImmediatePropagation())")
    begin(page, address)
    second = page.context.new_page()
    begin(second, address)
    win(second, "ms:617")
    second.close()
    if not hears:
        page.reload()
    expect(page.locator("#message")).to_contain_text("You won")


def test_a_tab_that_is_behind_overwrites_no_win(page, address):
    page.add_init_script("addEventListener('storage', (event) => event.stopImmediatePropagation())")
    begin(page, address)
    second = page.context.new_page()
    begin(second, address)
    win(second, "ms:617")
    press(page, "d" * 20, 24)
    games = listed_games(page)
    games.get_by_text("2 lines played").tap()
    games.get_by_role("button", name="Won in a single pass").tap()
    expect(page.locator("#message")).to_contain_text("You won")


def test_undo_stays_in_its_game_and_redo_goes_forward(page, address):
    begin(page, address)
    press(page, "dd1dd", 5)
    page.keyboard.type("ndd" + "u" * 6 + "r")
    expect(page.locator("#deal-name")).to_contain_text("seed:")
    expect(page.locator("#stock")).to_have_text("47")
    page.tap("#game-before")
    expect(page.locator("#stock")).to_have_text("44")
    expect(page.locator("#redo")).to_be_hidden()


def test_playing_differently_after_undo_keeps_the_line_that_was_left(page, address):
    begin(page, address)
    press(page, "dd1dddd", 7)
    expect(page.locator("#stock")).to_have_text("42")
    cards = lineup(page)
    press(page, "uuuuudd", 8)
    page.reload()
    expect(page.locator("#stock")).to_have_text("44")
    press(page, "uu1", 3)
    press(page, "rrrr", 7)
    assert lineup(page) == cards
    expect(listed_games(page).locator("details button")).to_have_count(2)


def test_undo_on_the_daily_loses_neither_its_win_nor_another_game(page, address):
    win_the_daily(page, address)
    begin(page, address, "ms:1")
    press(page, "ddd", 7)
    enter(page, "#daily")  # under a fixed clock, a second tap on it would count as a double tap
    expect(page.locator("#message")).to_contain_text("You won")
    press(page, "u", 4)
    expect_won_daily(page)
    listed_games(page).filter(has_text="ms:1,").get_by_text("Open").tap()
    expect(page.locator("#lineup .card")).to_have_count(7)


def test_a_daily_stays_won_after_start_again_in_an_older_tab_and_tomorrow(page, address):
    older = page.context.new_page()
    begin(older, address, "ms:1")
    win_the_daily(page, address)
    page.tap("#restart")
    expect(page.locator("#stock")).to_have_text("48")
    expect_won_daily(page)
    older.tap("#daily")
    expect_won_daily(older)
    page.clock.set_fixed_time("2027-01-01T12:00:00")
    page.reload()
    expect_won_daily(page)
    entry = listed_games(page).filter(has_text="Deal of the day for 31 December 2026")
    detours = next(osama.solve_records([DAILY], grade=True))["detours"]
    expect(entry.locator(".result")).to_have_text("Won in a single pass")
    expect(entry.locator(".note")).to_have_text(re.compile(f"{detours or 'no'} detours? · 31 December 2026"))
    assert not Axe().run(page, context="#game-list").violations_count


@pytest.mark.parametrize("size", [UPRIGHT, SHORT, SIDEWAYS], ids=["upright", "short", "sideways"])
def test_a_warning_covers_no_card_and_a_second_tap_leaves_it_open(page, address, size):
    page.set_viewport_size(size)
    begin(page, address, "T " * 15 + "5 T 5 5 5 " + "1 2 3 4 6 7 8 9 " * 4)
    page.keyboard.type("1dd1" + "ddd1" * 3 + "ddd")
    expect(page.locator("#stock")).to_have_text("34")
    spot = middle(page.locator("#takes button").first)
    tap_at(page, spot, began := time.time())
    expect(page.locator("#question")).to_be_visible()
    tap_at(page, spot, began + 0.6)
    assert abs(middle(page.locator("#question-yes"))[1] - spot[1]) > (60 if size == SHORT else 80)
    expect(page.locator("#question")).to_be_visible()
    expect(page.locator("#lineup .doomed")).to_have_count(3)
    warning = page.locator("#question").bounding_box()
    for card in page.locator("#lineup .card").all():
        expect(card).to_be_in_viewport(ratio=1)
        box = card.bounding_box()
        assert box["y"] + box["height"] < warning["y"] or box["x"] + box["width"] < warning["x"]


def test_a_phone_held_sideways_shows_every_card_and_choice(page, address):
    page.set_viewport_size(SIDEWAYS)
    begin(page, address, "T " * 16 + "1 2 3 4 5 6 7 8 9 " * 4)
    for keys, cards, offers in [("ddd", 7, 4), ("d" * 45, 52, 0)]:
        press(page, keys, cards)
        takes = page.locator("#takes button").all()[:offers]
        for part in [page.locator("#deal-card"), page.locator("#lineup .card").last, *takes]:
            expect(part).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("size", [{"width": 390, "height": 664}, SIDEWAYS], ids=["upright", "sideways"])
def test_play_opens_with_nine_controls_and_the_daily_in_view(page, address, size):
    page.set_viewport_size(size)
    begin(page, address)
    expect(page.locator("#play :is(a, button, input, select, summary):not(#lineup *):visible")).to_have_count(9)
    expect(page.locator("#daily")).to_be_in_viewport(ratio=1)
    page.get_by_text("How to play").tap()
    expect(page.locator("#play ol")).to_be_visible()


def test_review_is_offered_only_once_a_pass_is_over(page, address):
    begin(page, address)
    press(page, "d" * 47, 51)
    expect(page.locator("#review-it")).to_be_hidden()
    press(page, "d", 52)
    expect(page.locator("#review-it")).to_be_visible()


@pytest.mark.parametrize("control", ["#deal-card", "#stock"])
def test_a_second_tap_on_the_last_card_does_not_reshuffle(page, address, control):
    begin(page, address)
    press(page, "d" * 47, 51)
    spot = middle(page.locator(control))
    tap_at(page, spot, began := time.time())
    expect(page.locator("#deal-card span")).to_have_text("Reshuffle")
    tap_at(page, spot, began + 0.5)
    press(page, "u", 51)
    press(page, "r", 52)
    page.click(control, delay=900)
    expect(page.locator("#standing")).to_contain_text("Pass 2")


def test_a_win_shows_osama_large_and_deal_becomes_new_deal(page, address):
    begin(page, address)
    usual = page.locator("#lineup .card").first.bounding_box()["width"]
    win(page, "ms:617")
    assert page.locator("#lineup .card").bounding_box()["width"] > 3 * usual
    expect(page.locator("#deal-card span")).to_have_text("New deal")
    page.click("#deal-card", delay=900)
    expect(page.locator("#deal-name")).to_contain_text("seed:")


def test_game_before_goes_ever_further_back_and_passes_over_unplayed_games(page, address):
    for deal in ("ms:1", "ms:2", "ms:3"):
        begin(page, address, deal)
        press(page, "d", 5)
    for targets in ("9,19,29", "10,20,30"):
        set_option(page, "#play [name=targets]", targets)
        expect(page.locator("#deal-rules")).to_contain_text(f"totals {targets.split(',')[0]}, ")
    for deal in ("ms:2", "ms:1"):
        enter(page, "#game-before")
        expect(page.locator("#deal-name")).to_have_text(deal)
        page.reload()
        expect(page.locator("#stock")).to_have_text("47")
    expect(page.locator("#game-before")).to_be_hidden()


def test_a_deal_keeps_the_name_in_its_link_as_text(page, address):
    begin(page, address, "ms:617&name=<b>Tuesday</b>")
    page.reload()
    expect(page.locator("#deal-name")).to_have_text("<b>Tuesday</b>")
    press(page, "d", 5)
    expect(listed_games(page)).to_contain_text("Deal <b>Tuesday</b>,")


def test_solve_this_deal_carries_the_rules(page, address):
    begin(page, address, "seed:5:1&jokers=true&targets=5,15,25")
    page.tap("#show-options")
    page.tap("#solve-it")
    expect(page.locator("#solved-for")).to_contain_text("totals 5, 15 or 25, with jokers")
