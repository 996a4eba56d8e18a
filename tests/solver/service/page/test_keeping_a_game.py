import re
import time

import pytest
from playwright.sync_api import expect

from browsing import begin, hold, intercept, lineup, lose, middle, press, set_option, tap_at

pytestmark = pytest.mark.slow


def mid_game(page, address):
    begin(page, address)
    press(page, "dd1dd", 5)
    expect(page.locator("#stock")).to_have_text("44")
    return lineup(page)


def expect_back(page, cards):
    """The game of `mid_game`, with its link and all its history."""
    expect(page.locator("#stock")).to_have_text("44")
    expect(page).to_have_url(re.compile("#play[?]deal=ms:617$"))
    assert lineup(page) == cards
    press(page, "uuu", 6)


def test_a_reload_or_back_and_forward_keep_the_position_and_its_history(page, address):
    cards = mid_game(page, address)
    page.reload()
    page.get_by_role("link", name="Solve", exact=True).click()
    page.go_back()
    page.goto("about:blank")
    page.go_back()
    page.goto(f"{address}#play?deal=ms:1")
    expect(page.locator("#deal-name")).to_have_text("ms:1")
    page.go_back()
    expect(page.locator("#deal-name")).to_have_text("ms:617")
    page.go_forward()
    expect(page.locator("#deal-name")).to_have_text("ms:1")
    page.go_back()
    expect_back(page, cards)


def delay_news_of_addresses(page):
    """A browser tells of a new address a moment late, and a key or an answer may come first. Returns what tells."""
    page.add_init_script("addEventListener('hashchange', (it) => it.isTrusted && it.stopImmediatePropagation())")
    return lambda: page.evaluate("dispatchEvent(new HashChangeEvent('hashchange'))")


def test_a_move_does_not_overwrite_a_link_that_is_yet_to_be_followed(page, address):
    tell = delay_news_of_addresses(page)
    begin(page, address)
    page.goto(f"{address}#play?deal=ms:1")
    page.tap("#deal-card")
    expect(page.locator("#lineup .card")).to_have_count(5)
    expect(page.locator("#deal-name")).to_have_text("ms:617")
    tell()
    expect(page.locator("#deal-name")).to_have_text("ms:1")


@pytest.mark.parametrize("left", ["#play?deal=ms:1", "#solve?deal=ms:1"])
def test_a_key_just_after_a_link_is_for_where_the_link_leads(page, address, left):
    tell = delay_news_of_addresses(page)
    page.goto(address + left)
    expect(page.locator(".lineup:not(#example) .card:visible").first).to_be_visible()
    page.evaluate("location.hash = '#play?deal=ms:617'")  # `goto` returns early if the page rewrites its address
    page.keyboard.type("dd")
    tell()
    expect(page.locator("#deal-name")).to_have_text("ms:617")
    expect(page.locator("#stock")).to_have_text("46")


def test_a_reload_keeps_the_players_settings(page, address):
    begin(page, address)
    set_option(page, "#warn", False)
    set_option(page, "#peek", True)
    set_option(page, "#kind", "3-4")
    page.reload()
    expect(page.locator("#lineup .card")).to_have_count(4)
    assert (page.is_checked("#warn"), page.is_checked("#peek"), page.input_value("#kind")) == (False, True, "3-4")


def test_a_new_tab_finds_the_games_of_every_other(page, address):
    begin(page, address, "ms:1")
    other = page.context.new_page()
    cards = mid_game(other, address)
    other.close()
    press(page, "d", 5)
    third = page.context.new_page()
    third.goto(address)
    expect(third.locator("#stock")).to_have_text("47")
    third.goto(address + "#play?deal=ms:617")
    expect_back(third, cards)


def test_a_key_that_is_held_down_loses_no_game(desktop, address):
    cards = mid_game(desktop, address)
    for key in "n" * 120 + "d" + "u" * 30:
        desktop.keyboard.down(key)
    desktop.keyboard.up("u")
    press(desktop, "dd", 6)
    desktop.click("#game-before")
    expect_back(desktop, cards)


def test_a_slow_deal_does_not_undo_a_change_of_rules(page, address):
    release = hold(page, "deal")
    begin(page, address)
    page.tap("#daily")
    set_option(page, "#play [name=targets]", "9,19,29")
    expect(page.locator("#deal-rules")).to_contain_text("9, 19")
    release()
    expect(page.locator("#daily")).not_to_have_attribute("aria-busy", "true")
    expect(page.locator(".named")).to_contain_text("ms:617, totals 9, 19 or 29")


@pytest.mark.parametrize(
    ("screen", "request_", "drawn"), [("play", "play", ".card.red"), ("compare", "strategies", "li")]
)
def test_a_screen_whose_first_request_failed_catches_up(page, address, screen, request_, drawn):
    intercept(page, request_, lambda route: route.abort())
    page.goto(f"{address}#{screen}?deal=ms:617")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    page.unroute_all()
    expect(page.locator(f"#{screen} :is(#lineup, #strategies) {drawn}").first).to_be_visible()
    expect(page.locator("#problem")).to_be_hidden()


@pytest.mark.parametrize(
    "slip",
    [
        lambda page: page.keyboard.press("n"),
        lambda page: page.tap("#daily"),
        lambda page: set_option(page, "#play [name=targets]", "9,19,29"),
        lambda page: set_option(page, "#play [name=jokers]", True),
    ],
    ids=["new", "daily", "totals", "jokers"],
)
def test_there_is_a_way_back_to_a_game_that_was_left(page, address, slip):
    cards = mid_game(page, address)
    slip(page)
    expect(page.locator("#lineup .card")).to_have_count(4)
    page.reload()
    expect(page.locator("#undo")).to_have_attribute("aria-disabled", "true")
    page.tap("#game-before")
    expect_back(page, cards)
    expect(page.locator("#play [name=targets]")).to_have_value("10,20,30")
    expect(page.locator("#play [name=jokers]")).not_to_be_checked()


@pytest.mark.parametrize("tick", ["#play [name=jokers]", "#peek"])
def test_space_deals_after_a_box_is_ticked(desktop, address, tick):
    begin(desktop, address, "seed:5:1")
    set_option(desktop, tick, True)
    press(desktop, " ", 5)
    expect(desktop.locator(tick)).to_be_checked()


def test_controls_stay_under_the_finger(page, address):
    begin(page, address)
    buttons = [page.locator(f"#{name}") for name in ("deal-card", "undo", "hint", "new", "daily", "show-options")]
    places = [button.bounding_box() for button in buttons]
    spot = middle(page.locator("#deal-card"))
    for _ in range(48):
        page.touchscreen.tap(*spot)
    expect(page.locator("#lineup .card")).to_have_count(52)
    assert [button.bounding_box() for button in buttons] == places
    spot = middle(page.locator("#undo"))
    for _ in range(40):
        page.touchscreen.tap(*spot)
    expect(page.locator("#lineup .card")).to_have_count(12)
    expect(page.locator("#deal-name")).to_have_text("ms:617")


def test_one_deal_too_many_at_a_loss_does_nothing(page, address):
    began = time.time()
    lose(page, address)
    cards = lineup(page)
    tap_at(page, middle(page.locator("#deal-card")), max(began, time.time() - 1))
    page.keyboard.press("d")
    press(page, "u", len(cards) - 1)
    assert lineup(page) == cards[:-1]


def test_next_stays_under_the_finger(page, address):
    page.goto(address + "#solve?deal=ms:617")
    spot = middle(page.locator("#solve .next"))
    for _ in range(30):
        page.touchscreen.tap(*spot)
    expect(page.locator("#solve .caption")).to_contain_text("Won: Osama is the")


@pytest.mark.parametrize("device", ["page", "desktop"])
def test_a_double_click_takes_one_triplet(request, address, device):
    page = request.getfixturevalue(device)
    begin(page, address, "T " * 16 + "1 2 3 4 5 6 7 8 9 " * 4)
    press(page, "d" * 6, 10)
    spot = middle(page.locator("#takes button").first)
    if device == "page":
        tap_at(page, spot, began := time.time())
        expect(page.locator("#lineup .card")).to_have_count(7)
        tap_at(page, spot, began + 0.2)
    else:
        page.mouse.dblclick(*spot, delay=100)
    press(page, "d", 8)


def test_focus_survives_a_move(desktop, address):
    begin(desktop, address)
    desktop.keyboard.press("Tab")
    desktop.focus("#deal-card")
    press(desktop, " \n", 6)
    expect(desktop.locator("#deal-card")).to_be_focused()
    desktop.keyboard.press("Tab")
    press(desktop, "\n", 3)
    expect(desktop.locator("#deal-card")).to_be_focused()
    desktop.focus("#undo")
    press(desktop, "   ", 4)
    expect(desktop.locator("#undo")).to_be_focused()
    desktop.locator("#lineup .card").nth(1).focus()
    press(desktop, "d", 5)
    expect(desktop.locator("#lineup .card").nth(1)).to_be_focused()


@pytest.mark.parametrize("link", ["deal=7D+AD+5", "deal=ms:1&targets=10,2", "seed=", "deal=ms:1&jokers=tr", "deal="])
def test_a_link_that_was_cut_off_says_so_and_loses_nothing(page, address, link):
    cards = mid_game(page, address)
    page.goto(f"{address}#play?{link}")
    expect(page.locator("#problem")).to_contain_text("cut off")
    expect_back(page, cards)


@pytest.mark.parametrize("status", [502, 200])
def test_an_answer_from_a_broken_proxy_loses_nothing(page, address, status):
    faults = []
    intercept(page, "play", lambda route: route.fulfill(**faults.pop()) if faults else route.continue_())
    cards = mid_game(page, address)
    faults.append({"status": status, "body": "<html>Bad Gateway</html>"})
    page.keyboard.press("d")
    expect(page.locator("#problem")).to_contain_text("The server did not answer properly")
    expect_back(page, cards)


def test_a_slow_answer_shows_and_blocks_nothing(page, address):
    release = hold(page, "hint")
    begin(page, address)
    page.tap("#hint")
    expect(page.locator("#waiting")).to_be_visible()
    press(page, "dd", 6)
    release()
    expect(page.locator("#waiting")).to_be_hidden()
    expect(page.locator("#deal-card small")).to_have_text("")


def test_a_copied_link_gives_the_same_deal(page, address, browser):
    begin(page, address, "seed:5:1")
    set_option(page, "#play [name=jokers]", True)
    expect(page.locator("#standing")).to_contain_text("54 in play")
    page.tap("#show-options")
    page.click("#share", delay=400)
    expect(page.locator("#shared")).to_contain_text("copied")
    with browser.new_context() as elsewhere:
        friend = elsewhere.new_page()
        friend.goto(page.evaluate("() => navigator.clipboard.readText()"))
        expect(friend.locator("#standing")).to_contain_text("54 in play")
        assert lineup(friend) == lineup(page)
