import json
import re

import pytest
from playwright.sync_api import expect

import osama
from browsing import hold, text_file
from support import CLEAN, serving

pytestmark = pytest.mark.slow


def test_leaving_while_files_are_being_sent_is_warned_of(desktop, address):
    release, warnings = hold(desktop, "jobs/solve*"), []
    desktop.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.dismiss()))
    desktop.goto(address + "#solve")
    desktop.click("#deal")
    files = [text_file("empty.txt", ""), *(text_file(f"sent-{number}.txt", CLEAN[0]) for number in range(7))]
    desktop.set_input_files("#file", files)
    with desktop.expect_event("dialog"):
        desktop.evaluate("setTimeout(() => location.reload())")
    release()
    expect(desktop.locator(".job").filter(has_text="sent-")).to_have_count(7)
    desktop.locator("#solve .job").last.scroll_into_view_if_needed()
    expect(desktop.locator("#uploads .refused")).to_be_in_viewport(ratio=1)
    assert warnings == ["beforeunload"]


def test_one_deck_of_indented_json_is_solved(page, address):
    cards = [{"rank": str(card)[0], "suit": str(card)[1], "faceUp": False} for card in osama.parse_deal("ms:617").cards]
    page.goto(address + "#solve")
    page.fill("#deal", json.dumps({"cards": cards}, indent=4))
    page.click("#solve-form .main")
    expect(page.locator("#verdict")).to_contain_text("Winnable")
    page.reload()
    expect(page.locator("#verdict")).to_contain_text("Winnable")


def test_jobs_appear_when_the_token_is_given_later(desktop, tmp_path):
    token = "sixteen letters or more"
    with serving(tmp_path, "--token", token) as (_, address):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/octet-stream"}
        assert desktop.request.post(f"{address}v1/jobs/solve?name=earlier", data=CLEAN[0], headers=headers).ok
        desktop.goto(address + "#solve")
        expect(desktop.locator("#token")).to_be_visible()
        desktop.keyboard.press("Escape")
        desktop.fill("#deal", "ms:617")
        desktop.click("#solve-form .main")
        desktop.fill("#token", token)
        desktop.keyboard.press("Enter")
        expect(desktop.locator("#solve-jobs")).to_contain_text("earlier")


def test_a_graded_file_has_a_table_and_back_returns_to_its_list(page, address):
    names = [f"ms:{number}" for number in range(1, 21)]
    hard = sum((record["detours"] or 0) >= 3 for record in osama.solve_records(names, grade=True))
    page.goto(address + "#solve")
    page.check("#grade")
    page.set_input_files("#file", text_file("graded.txt", "\n".join(names)))
    job = page.locator(".job").filter(has_text="graded.txt")
    expect(job.locator("tbody tr")).to_have_count(5)
    expect(job).to_contain_text(re.compile(r"graded. Sent on .* It took [\d.]+ s"))
    hardest = job.locator("details").filter(has_text="hardest").locator("li")
    assert 0 < hard < 10
    expect(hardest).to_have_count(hard)
    for text, shown in (("play it", "#lineup .card"), ("see its best line", "#verdict")):
        link = hardest.last.get_by_text(text)
        link.scroll_into_view_if_needed()
        place = link.bounding_box()["y"]
        link.click(delay=100)
        expect(page.locator(shown).first).to_be_in_viewport()
        page.go_back()
        expect(link).to_be_in_viewport()
        assert link.bounding_box()["y"] == pytest.approx(place, abs=2)


def test_the_line_that_is_shown_has_as_many_detours_as_the_grade(desktop, address):
    hardest = max(osama.solve_records(["ms:1-40"], grade=True), key=lambda record: record.get("detours") or 0)
    desktop.goto(f"{address}#solve?deal={hardest['name']}")
    expect(desktop.locator("#verdict")).to_contain_text(f"with {hardest['detours']} detours")
    captions = [desktop.inner_text("#solve .caption")]
    while not captions[-1].startswith("Won"):
        desktop.keyboard.press("ArrowRight")
        captions.append(desktop.inner_text("#solve .caption"))
    assert sum("pass over" in caption for caption in captions) == hardest["detours"]


def test_a_dropped_folder_gives_its_files_under_the_one_choice_of_rules(desktop, address, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    (tmp_path / "inner" / "jokers.csv").write_text(f"name,deal\n-5,{CLEAN[1][3:]} JK JK\n")
    (tmp_path / "cut.json").write_text('[{"deal": "3C T')
    desktop.goto(address + "#solve")
    desktop.locator("#solve").get_by_label("Two jokers").check()
    chromium = desktop.context.new_cdp_session(desktop)
    for kind in ("dragEnter", "dragOver", "drop"):
        dragged = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
        chromium.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": dragged})
    job = desktop.locator(".job", has_text="jokers.csv")
    expect(job).to_contain_text("with jokers")
    expect(job.locator("li")).to_contain_text("Deal 1 (-5)")
    expect(desktop.locator("#solve")).to_contain_text("may have been cut off")
    expect(desktop.locator("#solve")).not_to_contain_text("DS_Store")
