import os

import pytest
from playwright.sync_api import sync_playwright

from browsing import DESKTOP, PHONE, program
from support import serving

SLOW_FETCH = """{
  const quick = fetch;
  fetch = (...asked) => quick(...asked).finally(() => new Promise((resolve) => setTimeout(resolve, %d)));
}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data")) as (_, address):
        yield address


@pytest.fixture(scope="module")
def browser():
    if not (chromium := program("CHROMIUM", "chromium", "chromium-browser")):
        pytest.skip("the page is not tested: there is no chromium on PATH or in $CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def watched(browser, device):
    """Nothing may go wrong in a script, be fetched from elsewhere, or overflow the screen."""
    context = browser.new_context(**device, permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    if lag := os.environ.get("LAG"):
        context.add_init_script(SLOW_FETCH % int(lag))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith("file:") or "://127.0.0.1:" in sent.url or faults.append(sent))
    yield page
    assert page.evaluate("() => document.documentElement.scrollWidth") <= page.viewport_size["width"]
    context.close()
    assert faults == []


@pytest.fixture
def page(browser):
    yield from watched(browser, PHONE)


@pytest.fixture
def desktop(browser):
    yield from watched(browser, DESKTOP)
