"""The figures under Your games, its file of games, and what its list says."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import osama
from browsing import (
    begin,
    enter,
    figure,
    go_back,
    intercept,
    keys_for,
    lineup,
    listed_games,
    lose,
    play,
    play_first_pass,
    press,
    set_option,
    text_file,
    win,
)
from support import DATA, ROOT

pytestmark = pytest.mark.slow
ONLY_DEALING = " ".join(map(str, range(4, 30)))
ALL_LINES = "import('/page/table.js').then(({ store }) => store.all().map((game) => [game.deal, game.lines]))"


def export(page):
    listed_games(page)
    with page.expect_download() as download:
        enter(page, "#export")
    page.keyboard.press("Escape")
    return download.value.path()


def import_(page, file):
    listed_games(page)
    page.set_input_files("#game-file", file)
    expect(page.locator("#game-file-says")).to_contain_text("joined to yours")


def test_a_win_after_a_hint_or_after_playing_differently_is_won_with_help(page, address):
    begin(page, address, "ms:1")
    win(page, "ms:1")
    begin(page, address, "ms:2")
    play(page, "d" * 48 + "u" * 48)
    win(page, "ms:2")
    begin(page, address, "ms:3")
    page.keyboard.press("h")
    expect(page.locator("#message")).to_contain_text("Each choice")
    win(page, "ms:3")
    lose(page, address)
    begin(page, address, "ms:4")
    press(page, "d", 5)  # still being played, so it is not counted yet
    expect(listed_games(page).filter(has_text="Won with help")).to_have_count(2)
    expect(page.locator("#progress summary")).to_have_text("Won 3 of 4 games, 2 with help")
    expect(page.locator("#progress dl")).to_be_hidden()
    expect(figure(page, "Won without help")).to_have_text("1 of 4 (25%)")
    expect(figure(page, "Won with help")).to_have_text("2 of 4 (50%)")
    expect(figure(page, "First passes won")).to_have_text("1 of 4 (25%)")
    lost = [osama.Step(turn.position.dealt, turn.choice) for turn in osama.replay("greedy", 3).turns]
    passes = [("ms:1", osama.solve("ms:1").line), ("seed:1:3", osama.Line(lost))]
    points = sum(50 * osama.post_mortem(*each).given_away for each in passes)
    expect(figure(page, "Points given away")).to_have_text(f"{points:.1f} points")
    expect(page.locator("#progress circle")).to_have_count(2)
    record = json.loads((ROOT / "results/data/record.json").read_text())["strategies"][0]
    expect(page.locator("#progress")).to_contain_text(f"The champion wins {record['first_pass_adjusted']:.0%}")
    assert not Axe().run(page, context="#game-list").violations_count


def test_there_is_one_daily_a_day_and_a_run_of_them(page, address):
    begin(page, address)
    for day in (1, 3, 4):
        page.clock.set_fixed_time(f"2027-03-0{day}T12:00:00")
        name = next(iter(osama.DealsToOrder(1, 20270300 + day))).name
        enter(page, "#daily")
        expect(page.locator("#deal-name")).to_have_text(name)
        expect(page.locator("#card-table")).to_be_in_viewport(ratio=0.99)
        win(page, name)
    set_option(page, "#play [name=targets]", "9,19,29")
    expect(page.locator("#deal-rules")).to_contain_text("9, 19")
    enter(page, "#daily")
    expect(page.locator("#deal-notes")).to_have_text("Deal of the day for 4 March 2027. You have won it.")
    expect(listed_games(page)).to_have_count(3)
    expect(figure(page, "Run of daily")).to_have_text("2 days")


def test_an_export_merges_into_another_browser_and_loses_nothing(page, desktop, address):
    page.goto(address + "healthz")
    released = json.loads((DATA / "version-3" / "browser.json").read_text())["localStorage"]
    page.evaluate("items => Object.assign(localStorage, items)", released)
    begin(page, address, "ms:1")
    win(page, "ms:1")
    expect(listed_games(page).locator(".uncounted")).to_have_count(4)
    with page.expect_download() as download:
        page.tap("#export")

    begin(desktop, address)
    press(desktop, "d" * 12, 16)
    own = desktop.evaluate(ALL_LINES)
    listed_games(desktop)
    for added in (4, 0):
        desktop.set_input_files("#game-file", download.value.path())
        expect(desktop.locator("#game-file-says")).to_contain_text(f"had 5 games: {added} new")
    expect(figure(desktop, "Won without help")).to_have_text("1 of 1 (100%)")
    kept = [(deal, line) for deal, lines in desktop.evaluate(ALL_LINES) for line in lines]
    for deal, lines in [*own, *page.evaluate(ALL_LINES)]:
        for line in (line for line in lines if len(line) > 1):
            assert any(deal == name and steps[: len(line)] == line for name, steps in kept)
    expect(desktop.locator("#lineup .card")).to_have_count(16)


def test_going_back_and_playing_the_same_is_no_help_and_nor_is_a_hint_that_never_came(page, address):
    intercept(page, "hint", lambda route: route.abort())
    keys = keys_for("ms:617", osama.solve("ms:617").line)
    begin(page, address)
    play(page, keys[:3] + "uuu" + keys[:3] + "h")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    enter(page, "#restart")
    enter(page, "#resume")
    play(page, keys[3:])
    expect(page.locator("#message")).to_contain_text("You won")
    listed_games(page)
    expect(figure(page, "Won without help")).to_have_text("1 of 1 (100%)")


def test_a_deal_whose_solution_was_seen_first_is_won_with_help(page, address):
    page.goto(address + "#solve?deal=MS:0617")
    page.tap("#play-it")
    expect(page.locator("#stock")).to_have_text("48")
    win(page, "ms:617")
    expect(listed_games(page).locator(".result")).to_have_text("Won with help, in a single pass")


@pytest.mark.parametrize(
    ("line", "first"),
    [("4 5", {"isOpen": True}), ("4 5", {"isOpen": False}), (ONLY_DEALING, {"isOpen": True}), (ONLY_DEALING, None)],
    ids=["begun", "begun with help", "begun another way", "from an earlier release"],
)
def test_an_imported_copy_takes_no_honest_win_away(page, address, line, first):
    game = {"deal": "ms:617", "seed": 1, "targets": "10,20,30", "jokers": False, "begun": 1, "lines": [line]}
    game |= {"cursor": {"line": line, "place": 1}, "first": first and first | {"line": line}}
    begin(page, address)
    win(page, "ms:617")
    import_(page, text_file("old.json", json.dumps({"format": "osama-games", "version": 1, "games": [game]})))
    expect(figure(page, "Won without help")).to_have_text("1 of 1 (100%)")
    expect(page.locator("#message")).to_contain_text("You won")


def test_a_game_that_is_carried_to_another_browser_and_back_goes_on(page, desktop, address):
    keys = keys_for("ms:617", osama.solve("ms:617").line)
    begin(page, address)
    play(page, keys[:10])
    begin(desktop, address)
    import_(desktop, export(page))
    desktop.keyboard.press("Escape")
    play(desktop, keys[10:30])
    import_(page, export(desktop))
    page.keyboard.press("Escape")
    play(page, keys[30:])
    expect(page.locator("#message")).to_contain_text("You won")
    listed_games(page)
    expect(figure(page, "Won without help")).to_have_text("1 of 1 (100%)")


def test_a_bad_file_is_refused_whole(page, address):
    def game(line="4 5", **changes):
        deal = {"deal": "ms:617", "seed": 1, "targets": "10,20,30", "jokers": False}
        return deal | {"lines": [line], "cursor": {"line": line, "place": 1}} | changes

    def file(*games, version=1):
        return json.dumps({"format": "osama-games", "version": version, "games": [game(deal="ms:1"), *games]})

    begin(page, address)
    listed_games(page)
    damaged = [None, game("4 4:LLL"), game("4 9"), game(deal="ms:x"), game(begun="now"), game(isDaily=True)]
    cases = [(file()[:-9], "cut off"), ("[]", "not a file that Export wrote"), (file(version=2), "newer version")]
    for number, (text, reason) in enumerate([*cases, *((file(each), "game 2 in it is damaged") for each in damaged)]):
        page.set_input_files("#game-file", text_file(f"{number}.json", text))
        expect(page.locator("#game-file-says")).to_contain_text(re.compile(f"Nothing .* {number}.json: .*{reason}"))
    assert page.evaluate(ALL_LINES) == [["ms:617", [["4"]]]]


def test_resume_returns_from_start_again_until_play_differs(page, address):
    begin(page, address)
    press(page, "dd1ddddu", 6)
    expect(page.locator("#stock")).to_have_text("43")
    cards = lineup(page)
    page.tap("#restart")
    expect(page.locator("#stock")).to_have_text("48")
    page.reload()
    expect(page.locator("#stock")).to_have_text("48")
    press(page, "dd", 6)
    page.get_by_role("button", name="Resume").tap()
    expect(page.locator("#stock")).to_have_text("43")
    assert lineup(page) == cards
    enter(page, "#restart")
    press(page, "dd", 6)
    expect(page.locator("#resume")).to_be_visible()
    press(page, "d", 7)  # where the line that was left took a triplet
    expect(page.locator("#resume")).to_be_hidden()


def test_open_gives_the_win_and_lines_keep_their_numbers(page, address):
    begin(page, address)
    win(page, "ms:617")
    page.tap("#restart")
    press(page, "d" * 20, 24)
    games = listed_games(page)
    games.get_by_text("2 lines played").tap()
    expect(games.locator("details button")).to_have_text(
        [re.compile("^Line 1: Won"), re.compile("^Line 2.*on the table")]
    )
    games.get_by_role("button", name="Open").tap()
    expect(page.locator("#message")).to_contain_text("You won")


def test_a_fatal_move_that_was_undone_is_not_the_result(page, address):
    fatal = next(turn for turn in lose(page, address).turns if turn.why_fatal)
    page.tap("#review-it")
    left_in_play = page.locator("#findings > .fatal details > .small-cards").last
    expect(left_in_play.locator("span")).to_have_count(len(fatal.position.cards) - 3)
    expect(page.locator("#review-stock span")).to_have_count(len(fatal.position.stock))
    go_back(page, "fatal")
    expect(listed_games(page).locator(".result")).to_have_text(re.compile("^Unfinished in pass 1.*; 1 line lost$"))


@pytest.mark.parametrize("hears", [True, False], ids=["awake", "asleep"])
def test_a_game_that_was_removed_stays_removed(page, address, hears):
    if not hears:
        page.add_init_script("addEventListener('storage', (event) => event.stopImmediatePropagation())")
    begin(page, address)
    press(page, "ddd", 7)
    other = page.context.new_page()
    begin(other, address, "ms:1")
    listed_games(other).get_by_text("Remove").tap()
    other.click("#question-yes", delay=400)
    expect(other.locator("#kept-games > li")).to_have_count(0)
    press(page, "u", 4)
    expect(page.locator("#message")).to_contain_text("removed in another tab")
    expect(listed_games(page)).to_have_count(0)


def test_a_game_is_listed_from_its_first_move_under_one_name(page, address):
    page.goto(address + "healthz")
    old = 'osama-game-2\t["ms:00617",1,"10,20,30",false]\tline\t4 5 6 6:LRR'
    page.evaluate("key => localStorage.setItem(key, '{}')", old)
    begin(page, address, "MS:617")
    press(page, "ddd", 7)
    for targets in ("9,19,29", "8,18,28"):
        set_option(page, "#play [name=targets]", targets)
        expect(page.locator("#deal-rules")).to_contain_text(targets[:1] + ", ")
    page.goto(address + "#play?deal=ms:0617")
    expect(page.locator("#lineup .card")).to_have_count(7)
    expect(listed_games(page)).to_have_text([re.compile("Deal ms:617,.*2 lines played")])


def test_close_stays_in_view_in_a_long_list(page, address):
    for number in range(1, 7):
        begin(page, address, f"ms:{number}")
        press(page, "d", 5)
    listed_games(page).last.scroll_into_view_if_needed()
    expect(page.locator("#game-list").get_by_text("Close")).to_be_in_viewport(ratio=1)


def test_the_tally_follows_the_cards_in_play(page, address):
    begin(page, address)
    set_option(page, "#tally-shown", True)
    page.reload()
    expect(page.locator("#stock")).to_have_text("48")
    press(page, "dd1", 3)  # 7 5 8
    expect(page.locator("#tally td")).to_have_text([*"444434334", "16"])


def test_a_first_pass_is_judged_without_a_reshuffle(page, address):
    play_first_pass(page, address, 60)
    play(page, "n")
    listed_games(page)
    turns = [turn for turn in osama.replay("safe", 1, 60).turns if turn.pass_number == 1 and turn.choice]
    found = osama.post_mortem("seed:60:1", osama.Line(osama.Step(turn.position.dealt, turn.choice) for turn in turns))
    expect(figure(page, "Points given away")).to_have_text(f"{100 * found.given_away:.1f} points")
