import httpx
import pytest
from playwright.sync_api import expect

import osama
from browsing import hold, intercept, middle, text_file
from support import CLEAN, serving

pytestmark = pytest.mark.slow

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
    document.getElementById("drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(autouse=True)
def no_jobs(address):
    yield
    with httpx.Client(base_url=f"{address}v1/", trust_env=False) as api:
        for job in api.get("jobs").json():
            api.delete(f"jobs/{job['id']}")


def test_dropped_files_are_solved_and_list_their_deals_under_their_own_names(page, address):
    name = "<img src=x onerror=oops()>.txt"
    page.goto(address + "#solve")
    page.evaluate(DROP, {name: "\n".join([*CLEAN, CLEAN[0][3:]]), "empty.txt": "", "one.txt": "ms:617"})
    job = page.locator(".job", has_text=name)
    expect(page.locator(".job", has_text="one.txt")).to_contain_text("Done: 1 deal.")
    expect(job.locator("li")).to_contain_text(["Deal 2: play it", f"Deal 4: {name} line 4: 51 cards"])
    expect(page.locator("#uploads")).to_contain_text("empty.txt: there are no deals in it")
    with page.expect_download() as download:
        job.get_by_text("Download results").click()
    assert len(download.value.path().read_text().splitlines()) == 5
    job.get_by_text("play it").click()
    page.tap("#show-options")
    page.tap("#solve-it")
    expect(page.locator("#verdict")).to_contain_text("Not winnable")
    expect(page.locator("#deal")).to_have_value(CLEAN[1])


def test_a_joker_in_a_file_is_explained_once_in_the_words_of_the_page(page, address):
    page.goto(address + "#solve")
    page.set_input_files("#file", text_file("Win", f"{CLEAN[0]}\n{CLEAN[1]} JK JK"))
    job = page.locator(".job")
    expect(job.locator("li")).to_have_text(
        "Deal 2: Win line 2, card 53 is a joker, and that needs “Two jokers” to be ticked"
    )
    expect(job).to_contain_text("Winnable: 1 of 1 deal")
    expect(job).not_to_contain_text("--jokers")


def test_a_long_list_comes_a_page_at_a_time(page, address):
    losses = [record["name"] for record in osama.solve_records(["ms:1-5000"]) if not record["winnable"]]
    page.goto(address + "#solve")
    page.set_input_files("#file", text_file("many.txt", "ms:1-5000"))
    page.get_by_text(f"Not winnable in the first pass: {len(losses)} deals").click()
    expect(page.locator(".job li")).to_have_count(50)
    page.get_by_text("Show more").click()
    expect(page.locator(".job li")).to_contain_text([f"({name})" for name in losses])
    expect(page.get_by_text("Show more")).to_be_hidden()


def test_jobs_say_their_total_and_what_they_wait_for_and_outlast_being_offline(page, address):
    page.goto(address + "#solve")
    page.set_input_files("#file", [text_file("long.txt", "pysol:40001-3040000"), text_file("short.txt", "ms:1")])
    long, short = (page.locator(".job", has=page.get_by_role("heading", name=name)) for name in ("long", "short"))
    expect(long).to_contain_text("of 3,000,000 deals")
    assert long.locator("progress").evaluate("bar => bar.value") < 0.5
    expect(short).to_contain_text("Waiting for “long.txt”")
    page.context.set_offline(True)
    expect(page.locator("#solve .lost")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("#solve .lost")).to_be_hidden()
    long.get_by_text("Cancel").click()
    expect(short).to_contain_text("Done")


def test_a_strategy_meets_itself_until_the_ranking_is_sure(page, address):
    page.goto(address + "#compare")
    rows = page.locator("#strategies li")
    rows.last.get_by_text("Remove").click()
    for row, k in ((rows.first, "1"), (rows.last, "5")):
        row.get_by_label("Strategy").select_option("peek")
        row.get_by_label("how many of the next cards it sees").fill(k)
    page.check("#sequential")
    page.fill("#seed", "7")
    page.click("#compare-form .main")
    job = page.locator(".job")
    for words in ("peek:k=5 beats peek:k=1", "is settled", "For totals 10, 20 or 30, on the deals of seed 7"):
        expect(job).to_contain_text(words)
    expect(job).to_contain_text("stopping when sure or at 10,000 games")
    expect(job.locator(".state")).not_to_contain_text("10,000 games")
    expect(job.locator("img").first).to_have_js_property("naturalWidth", 880)


def test_a_double_click_makes_one_job_and_deletes_none(desktop, address):
    desktop.goto(address + "#compare")
    desktop.locator("#strategies li").last.get_by_text("Remove").click()
    desktop.fill("#games", "100")
    desktop.mouse.dblclick(*middle(desktop.locator("#compare-form .main")), delay=100)
    expect(desktop.locator(".job img")).to_have_count(3)
    desktop.mouse.dblclick(*middle(desktop.get_by_text("Delete", exact=True)), delay=100)
    desktop.get_by_text("Keep it").click(delay=400)
    desktop.reload()
    expect(desktop.locator(".job")).to_have_count(1)
    desktop.get_by_text("Delete", exact=True).click()
    desktop.get_by_text("Delete it").click(delay=400)
    expect(desktop.locator(".job")).to_have_count(0)


def test_compare_waits_for_a_list_of_strategies_that_is_late(page, address):
    release = hold(page, "strategies")
    with page.expect_request("**/v1/strategies"):
        page.goto(address + "#compare")
    page.fill("#games", "100")
    page.tap("#compare-form .main")
    expect(page.locator(".job h3")).to_contain_text("greedy")
    page.locator("#strategies li").last.get_by_text("Remove").tap()
    release()
    expect(page.locator("#waiting")).to_be_hidden()
    page.tap("#add")
    expect(page.locator("#strategies select").last).to_have_value("peek")
    expect(page.locator("#strategies li")).to_have_count(3)


def test_a_graded_files_hardest_deal_comes_into_view_under_its_name(desktop, address):
    hardest = max(osama.solve_records(["ms:1-40"], grade=True), key=lambda record: record.get("detours") or 0)
    desktop.set_viewport_size({"width": 844, "height": 390})
    desktop.goto(address + "#solve")
    desktop.check("#grade")
    desktop.set_input_files("#file", text_file("Züge 1.txt", f"ms:1-40\nA & <b>: {CLEAN[1]}"))
    first = desktop.locator(".job details", has_text="The hardest").locator("li").first
    expect(first).to_contain_text(f"({hardest['name']}), {hardest['detours']} detours")
    expect(desktop.locator(".job h3")).to_be_in_viewport()
    assert f"name={hardest['name']}&" in first.get_by_text("play it").get_attribute("href")
    for _ in range(2):  # the second time, the address does not change
        first.get_by_text("see its best line").click()
        expect(desktop.locator("#solved-for")).to_contain_text(f"For deal {hardest['name']},")
        expect(desktop.locator("#verdict")).to_be_in_viewport()
    desktop.locator(".job li", has_text="A & <b>").get_by_text("see its best line").click()
    desktop.reload()
    expect(desktop.locator("#solved-for")).to_contain_text("For deal A & <b>,")
    with desktop.expect_download() as download:
        desktop.get_by_text("Download results").click()
    assert download.value.suggested_filename == "Züge 1-results.csv"


def test_a_new_comparison_comes_into_view_and_leaves_when_deleted_elsewhere(page, address):
    page.goto(address + "#compare")
    page.locator("#strategies li").last.get_by_text("Remove").click()
    page.fill("#games", "100")
    page.locator("#compare-form .main").press("Enter")
    expect(page.locator(".job .state")).to_be_in_viewport()
    expect(page.locator(".job table")).to_be_in_viewport()
    with httpx.Client(base_url=f"{address}v1/", trust_env=False) as api:
        (job,) = api.get("jobs").json()
        api.delete(f"jobs/{job['id']}")
    expect(page.locator(".job")).to_have_count(0)


def test_a_list_that_failed_to_load_is_tried_again(page, address):
    failures = ["failed", "failed"]
    intercept(page, "jobs/*/deals?*", lambda route: route.abort(failures.pop()) if failures else route.continue_())
    page.goto(address + "#solve")
    page.set_input_files("#file", text_file("one.txt", CLEAN[1]))
    expect(page.locator(".job li")).to_have_text(["Deal 1: play it or see its best line"])
    assert failures == []


def test_one_control_enters_all_of_a_servers_entries(page, address, tmp_path):
    page.goto(address + "#compare")
    expect(page.locator("#no-entries")).to_be_visible()
    (tmp_path / "class").mkdir()
    for number in range(11):
        (tmp_path / "class" / f"<i>{number}.py").write_text("def choose(view): return view.moves[0]")
    (tmp_path / "class" / "typo.py").write_text("def choose(")
    with serving(tmp_path / "data", "--entries", tmp_path / "class") as (_, with_entries):
        page.goto(with_entries + "#compare")
        page.get_by_label("Enter all 12 entries").check()
        expect(page.locator("#seed")).to_be_disabled()
        page.fill("#games", "20")
        page.tap("#compare-form .main")
        expect(page.locator("#compare-jobs")).to_contain_text("typo could not be loaded: SyntaxError")
        expect(page.locator("#compare-jobs")).to_contain_text("<i>10")
        expect(page.locator("#compare-jobs")).to_contain_text("Rank")
        for width in (800, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert max(row.bounding_box()["height"] for row in page.locator(".job tr").all()) < 40

        page.locator("#strategies select").first.select_option("<i>0")
        (tmp_path / "class" / "<i>0.py").unlink()
        expect(page.get_by_label("Enter all 11 entries")).to_be_checked()
        expect(page.locator("#strategies li")).to_have_count(2)
