"""What the tests of the page share."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect

import osama

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1100, "height": 760}}
SIDEWAYS = {"width": 844, "height": 390}
expect.set_options(timeout=60_000)


def program(variable, *names):
    return os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)


def begin(page, address, deal="ms:617"):
    page.goto(f"{address}#play?deal={deal}")
    expect(page.locator("#lineup .card")).to_have_count(4)


def enter(page, button):
    """Press a button by keyboard. Playwright does not wait for it to appear, and would press whatever had the focus."""
    expect(page.locator(button)).to_be_visible()
    page.press(button, "Enter")


@contextmanager
def options(page):
    """Open Options, and close them again. Keys do it, since quick taps may pass for a double tap."""
    enter(page, "#show-options")
    yield
    enter(page, "#options .main")
    expect(page.locator("#options")).to_be_hidden()


def set_option(page, selector, value):
    with options(page):
        if isinstance(value, bool):
            page.set_checked(selector, value)
        else:
            page.select_option(selector, value)


def play(page, keys):
    """Press some keys, and wait until the last has been played, since what it shows may also be seen on the way."""
    page.keyboard.type(keys)
    page.evaluate("import('/page/table.js').then(({ inTurn }) => inTurn(() => {}))")


def press(page, keys, cards):
    """Play some keys, which must leave a lineup of so many cards."""
    play(page, keys)
    expect(page.locator("#lineup .card")).to_have_count(cards)


def lineup(page):
    return page.locator("#lineup .card").evaluate_all("cards => cards.map(card => card.dataset.corner)")


def keys_for(deal, line):
    now, keys = osama.Position.start(osama.parse_deal(deal).cards), ""
    for before, move, after in now.walk(line):
        keys += "d" * (before.dealt - now.dealt) + str(before.moves.index(move) + 1)
        now = after
    return keys


def play_first_pass(page, address, seed, strategy="safe"):
    """As a strategy does, in the seed's first deal."""
    turns = [turn for turn in osama.replay(strategy, 1, seed).turns if turn.pass_number == 1]
    line = [osama.Step(turn.position.dealt, turn.choice) for turn in turns if turn.choice]
    begin(page, address, f"seed:{seed}:1")
    if any(turn.why_fatal for turn in turns):
        set_option(page, "#warn", False)
    play(page, keys_for(f"seed:{seed}:1", line) + "d" * (52 - line[-1].dealt))


def go_back(page, kind):
    """Open the first finding of a kind in a review, and take its way back to the table."""
    finding = page.locator(f"#findings > .{kind}").first
    finding.locator("summary").click()
    finding.get_by_text("Go back to it").click(delay=400)  # or it may pass for a double tap


def win(page, deal):
    play(page, keys_for(deal, osama.solve(deal).line))
    expect(page.locator("#message")).to_contain_text("You won")


def listed_games(page):
    page.click("#your-games")
    expect(page.locator("#game-list")).to_be_visible()
    return page.locator("#kept-games > li")


def figure(page, title):
    """One of the figures of progress, with Your games open."""
    page.evaluate("document.getElementById('progress').open = true")
    return page.locator("#progress dl > div").filter(has=page.locator(f"dt:text-matches('^{title}')")).locator("b")


def lose(page, address):
    """Play a game as greedy does, which loses it in the first pass. Returns its replay."""
    game = osama.replay("greedy", 3)
    line = [osama.Step(turn.position.dealt, turn.choice) for turn in game.turns]
    begin(page, address, "seed:1:3")
    set_option(page, "#warn", False)
    play(page, keys_for("seed:1:3", line) + "d" * (52 - line[-1].dealt))
    expect(page.locator("#message")).to_contain_text("Lost")
    return game


def intercept(page, path, handler):
    assert page.url == "about:blank", "in a page that has loaded, Chromium lets some requests slip past a new route"
    page.route(f"**/v1/{path}", handler)


def hold(page, path):
    """Keep back the first request to an endpoint. Returns a function that lets it go."""
    held = []
    intercept(page, path, lambda route: route.continue_() if held else held.append(route))
    return lambda: held[0].continue_()


def middle(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def tap_at(page, spot, when):
    """A tap that bears a given time, however late a busy machine delivers it."""
    chromium = page.context.new_cdp_session(page)
    for kind, fingers in (("touchStart", [{"x": spot[0], "y": spot[1]}]), ("touchEnd", [])):
        chromium.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers, "timestamp": when})


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
