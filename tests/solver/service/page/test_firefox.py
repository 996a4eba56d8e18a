import socket

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette

import osama
from browsing import keys_for, program
from support import DATA, wait_for

FIREFOX = program("FIREFOX", "firefox-esr", "firefox")


@pytest.fixture
def firefox(tmp_path):
    """Playwright drives only its own build of Firefox, so this is Mozilla's driver."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (tmp_path / "downloads").mkdir()
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path / "downloads")}
    browser = Marionette(port=port, bin=FIREFOX, headless=True, prefs=prefs, gecko_log=str(tmp_path / "log"))
    browser.start_session()
    yield browser
    browser.cleanup()


@pytest.mark.slow
@pytest.mark.skipif(not FIREFOX, reason="there is no firefox on PATH or in $FIREFOX")
def test_a_game_an_upload_and_a_download(firefox, address, tmp_path):
    def find(selector):
        return wait_for(lambda: firefox.find_elements(By.CSS_SELECTOR, selector))[0]

    def expect(selector, text):
        wait_for(lambda: text in find(selector).text, 60)

    def press(keys):
        firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()

    keys = keys_for("ms:617", osama.solve("ms:617").line).replace("d", " ")
    firefox.navigate(address + "#play?deal=ms:617")
    expect("#stock", "48")
    find("#show-options").click()
    find("#peek").click()
    find("#options .main").click()
    press(keys[:2])
    expect("#stock", "46")
    assert find("#peek").get_property("checked")
    firefox.refresh()
    expect("#stock", "46")
    press(keys[2:])
    expect("#message", "You won")
    expect("#deal-card", "New deal")
    find("#review-it").click()
    expect("#findings", "You won this pass.")
    expect("#figures", "The luck of the cards gave you")

    find("nav [href='#play']").click()
    find("#restart").click()
    expect("#stock", "48")
    find("#resume").click()
    expect("#message", "You won")
    find("#your-games").click()
    expect("#progress", "Won 1 of 1 game")
    find("#progress summary").click()
    expect("#progress dl > div", "1 of 1 (100%)")
    find("#export").click()
    (exported,) = wait_for(lambda: [file for file in tmp_path.glob("downloads/*.json") if file.stat().st_size])
    firefox.execute_script("localStorage.clear(); document.getElementById('game-file').hidden = false")
    find("#game-file").send_keys(str(exported))
    expect("#game-file-says", "1 new")
    expect("#kept-games", "Won in a single pass")
    find("#game-list .main").click()

    find("nav [href='#rules']").click()
    expect("#card-links", "Practice")
    find("#next-offer").click()
    expect("#offer-words", "is on offer")
    find("#say-fatal").click()
    expect("#practice-score", "right of 1")

    find("nav [href='#solve']").click()
    find("#deal").send_keys("ms:617")
    find("#solve-form .main").click()
    expect("#verdict", "detour")
    find("#file").send_keys(str(DATA / "decks" / "clean.txt"))
    expect("#solve-jobs", "2 of 3 deals")
    find(".job .main").click()
    wait_for(lambda: [file.read_text().count("\n") for file in tmp_path.glob("downloads/*.csv")] == [4], 60)
