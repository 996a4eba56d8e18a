import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from playwright.sync_api import expect

from browsing import begin, figure, lineup, listed_games, press
from support import DATA

pytestmark = pytest.mark.slow
TWO_TABS = Path(__file__).with_name("two_tabs.js").read_text()
ACTIONS = ["deal", "take", "undo", "redo", "restart", "switch", "sync", "reload", "fill", "free"]
RELEASED = json.loads((DATA / "version-2" / "browser.json").read_text())
RELEASE_3 = json.loads((DATA / "version-3" / "browser.json").read_text())
RELEASE_4 = json.loads((DATA / "version-4" / "browser.json").read_text())
EXPORT_4 = DATA / "version-4" / "games.json"


def test_nothing_that_two_tabs_play_is_lost(page, address):
    page.goto(address + "#rules")

    @settings(max_examples=200, deadline=None, suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from(ACTIONS)).map(list), min_size=20, max_size=80))
    def check(actions):
        found = page.evaluate(TWO_TABS, actions)
        kept = [[game["deal"], line] for game in found["kept"] for line in game["lines"]]
        for deal, steps in found["played"]:
            assert [deal, steps] in [[its_deal, line[: len(steps)]] for its_deal, line in kept]
        for line in kept:
            assert line in found["played"]
        for game in found["kept"]:
            assert [game["deal"], game["line"][: game["place"] + 1]] in found["played"]

    check()


@pytest.mark.parametrize(
    "storages", [["localStorage"], ["localStorage", "sessionStorage"]], ids=["new tab", "same tab"]
)
def test_the_games_of_release_2_open_whole(page, address, storages):
    page.goto(address + "healthz")
    for name in storages:
        page.evaluate("([name, items]) => Object.assign(window[name], items)", [name, RELEASED[name]])
    page.goto(address)
    expect(page.locator(".named")).to_contain_text("ms:617, totals 9, 19 or 29")
    page.reload()
    expect(page.locator("#stock")).to_have_text("46")

    lines = page.evaluate("import('/page/table.js').then(({ store }) => store.all().flatMap((game) => game.lines))")
    for game in json.loads(RELEASED["localStorage"]["osama-games-1"]):
        steps = [":".join(map(str, step.values())) for step in game["steps"]]
        assert steps in [line[: len(steps)] for line in lines]

    # Undo used to lead through these.
    for name, stock in [("ms:617", "44"), ("seed:5:1", "49"), ("seed:20261231:1", "47"), ("seed:1:3", "")]:
        page.click("#game-before", delay=400)
        expect(page.locator("#deal-name")).to_have_text(name)
        expect(page.locator("#stock")).to_have_text(stock)
    games = listed_games(page)
    expect(games).to_have_count(5)
    expect(games.filter(has_text="seed:1:3").locator(".result")).to_contain_text("Lost in pass 1")
    daily = games.filter(has_text="Deal of the day for 31 December 2026")
    expect(daily.locator(".result")).to_have_text("Won in a single pass")


@pytest.mark.parametrize(
    "storages", [["localStorage"], ["localStorage", "sessionStorage"]], ids=["new tab", "same tab"]
)
def test_the_games_of_release_3_open_whole(page, address, storages):
    page.goto(address + "healthz")
    for name in storages:
        page.evaluate("([name, items]) => Object.assign(window[name], items)", [name, RELEASE_3[name]])
    page.goto(address)
    expect(page.locator(".named")).to_contain_text("seed:5:1, totals 10, 20 or 30, with jokers")
    page.reload()
    expect(page.locator("#standing")).to_contain_text("Pass 2")
    expect(page.locator("#stock")).to_have_text("48")
    assert [corner.split()[0] for corner in lineup(page)] == ["10", "2", "J", "8", "3", "Q"]
    assert not page.is_checked("#warn")

    lines = page.evaluate("import('/page/table.js').then(({ store }) => store.all().flatMap((game) => game.lines))")
    stored = [key.split("\t")[3].split() for key in RELEASE_3["localStorage"] if "\tline\t" in key]
    assert sorted(lines) == sorted(stored)

    for name, stock in [("ms:617", "44"), ("seed:20261231:1", ""), ("seed:1:3", "")]:
        page.click("#game-before", delay=400)
        expect(page.locator(".named")).to_contain_text(f"{name}, totals 10, 20 or 30.")
        expect(page.locator("#stock")).to_have_text(stock)
    games = listed_games(page)
    expect(games).to_have_count(4)  # the fifth has no move
    expect(games.filter(has_text="seed:1:3").locator(".result")).to_contain_text("Lost in pass 1")
    expect(games.filter(has_text="with jokers").locator(".result")).to_contain_text("Unfinished in pass 2")
    daily = games.filter(has_text="Deal of the day for 31 December 2026")
    expect(daily.locator(".result")).to_have_text("Won in a single pass")

    # The line that Start again left.
    games.get_by_text("2 lines played").tap()
    games.filter(has_text="ms:617").get_by_role("button", name="with 1 triplet taken").tap()
    expect(page.locator("#stock")).to_have_text("42")
    expect(page.locator("#lineup .card")).to_have_count(7)


def expect_the_games_of_release_4(page):
    """With Your games open, and a game under the standard rules on the table."""
    exported = json.loads(EXPORT_4.read_text())["games"]
    kept = page.evaluate("import('/page/table.js').then(({ store }) => store.all())")
    for stored in exported:
        (game,) = [each for each in kept if (each["deal"], each["jokers"]) == (stored["deal"], stored["jokers"])]
        assert [" ".join(line) for line in game["lines"]] == stored["lines"]
        assert {"line": " ".join(game["line"]), "place": game["place"]} == stored["cursor"]
        assert (game["begun"], game["first"]["line"]) == (stored["begun"], stored["first"]["line"])

    games = page.locator("#kept-games > li")
    expect(games).to_have_count(5)
    for text, result in [
        ("seed:1:3", "Lost in pass 1"),
        ("Deal of the day for 1 January 2027", "Won in a single pass"),
        ("ms:2", "Won with help, in a single pass"),
        ("ms:617", "Unfinished in pass 1"),
        ("with jokers", "Unfinished in pass 2"),
    ]:
        expect(games.filter(has_text=text).locator(".result")).to_contain_text(result)
    expect(figure(page, "Won without help")).to_have_text("1 of 4 (25%)")

    # The line that Start again left.
    games.get_by_text("2 lines played").tap()
    games.filter(has_text="ms:617").get_by_role("button", name="with 1 triplet taken").tap()
    expect(page.locator("#stock")).to_have_text("42")
    expect(page.locator("#lineup .card")).to_have_count(7)


@pytest.mark.parametrize(
    "storages", [["localStorage"], ["localStorage", "sessionStorage"]], ids=["new tab", "same tab"]
)
def test_the_games_of_release_4_open_whole(page, address, storages):
    page.goto(address + "healthz")
    for name in storages:
        page.evaluate("([name, items]) => Object.assign(window[name], items)", [name, RELEASE_4[name]])
    page.goto(address)
    expect(page.locator(".named")).to_contain_text("seed:5:1, totals 10, 20 or 30, with jokers")
    page.reload()
    expect(page.locator("#standing")).to_contain_text("Pass 2")
    assert [corner.split()[0] for corner in lineup(page)] == ["10", "2", "J", "8", "3", "Q"]
    assert not page.is_checked("#warn")

    earlier = [("ms:617", "44"), ("ms:2", ""), ("seed:20270101:1", ""), ("seed:1:3", "")]
    for name, stock in earlier:
        page.click("#game-before", delay=400)
        expect(page.locator(".named")).to_contain_text(f"{name}, totals 10, 20 or 30.")
        expect(page.locator("#stock")).to_have_text(stock)
    listed_games(page)
    expect_the_games_of_release_4(page)


def test_the_export_of_release_4_imports_whole(page, address):
    begin(page, address, "ms:1")
    listed_games(page)
    page.set_input_files("#game-file", EXPORT_4)
    expect(page.locator("#game-file-says")).to_contain_text("had 5 games: 5 new")
    expect_the_games_of_release_4(page)


def test_a_full_storage_is_reported_and_removing_a_game_makes_room(page, address):
    begin(page, address, "ms:1")
    press(page, "d" * 30, 34)
    begin(page, address)
    page.evaluate("""() => {
        for (let size = 2 ** 22, key = 0; size >= 1; key++) {
            try { localStorage.setItem(key, "x".repeat(size)); } catch { size /= 2; }
        }
    }""")
    press(page, "ddu", 5)
    expect(page.locator("#unsaved")).to_be_visible()
    press(page, "r", 6)
    games = listed_games(page)
    expect(games.last).to_contain_text("detour")
    games.get_by_text("Remove").tap()
    page.click("#question-yes", delay=400)
    expect(page.locator("#unsaved")).to_be_hidden()
    page.reload()
    expect(page.locator("#lineup .card")).to_have_count(6)


def test_play_goes_on_in_a_browser_that_keeps_nothing(page, address):
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('refused'); } })")
    begin(page, address)
    press(page, "ddun", 4)
    expect(page.locator("#unsaved")).to_be_visible()
    page.tap("#game-before")
    expect(page.locator("#stock")).to_have_text("47")
    press(page, "r", 6)


def test_no_game_is_dropped_to_make_room_for_others(page, address):
    begin(page, address)
    press(page, "d", 5)
    page.evaluate("""async () => {
        const { store } = await import("/page/table.js");
        for (let number = 1; number <= 104; number++) {
            const game = { deal: `ms:${number}`, targets: "10,20,30", jokers: false, line: ["4", "5"], place: 1 };
            store.save(game);
            store.note(game, { used: Date.now() + number, grade: { winnable: true, detours: 0 } });
        }
    }""")
    press(page, "ndd", 6)
    games = listed_games(page)
    for _ in range(5):
        page.locator("#older-games").dispatch_event("click")
    expect(games).to_have_count(106)
    expect(games.last).to_contain_text("ms:617")
