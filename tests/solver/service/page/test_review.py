import re

import pytest
from playwright.sync_api import expect

import osama
from browsing import begin, enter, go_back, keys_for, lineup, lose, play_first_pass, set_option

pytestmark = pytest.mark.slow


def test_a_chance_is_exact_where_a_hints_is_and_an_estimate_has_no_decimals(desktop, address):
    play_first_pass(desktop, address, 7)
    desktop.click("#review-it")
    expect(desktop.locator("#graph")).to_contain_text(re.compile("4 cards dealt52.*estimate.*exact.*face-up loss"))
    expect(desktop.locator("#reviewed")).to_contain_text("can rise after the face-up loss")
    desktop.keyboard.press("Home")
    expect(desktop.locator("#chance")).to_have_text(re.compile(r"About \d+% with 4 cards dealt"))
    expect(desktop.locator("#review .caption")).to_contain_text("With 4 cards dealt, you ")
    for _ in range(53):
        desktop.keyboard.press("ArrowRight")
    expect(desktop.locator("#chance")).to_contain_text("Exactly 13.3% with")


def test_the_losing_choice_has_a_way_back_and_the_win_can_be_followed(page, address):
    slip = next(turn for turn in lose(page, address).turns if turn.lost_first_pass)
    page.tap("#review-it")
    go_back(page, "slip")
    expect(page.locator("#stock")).to_have_text(str(len(slip.position.stock)))
    cards = lineup(page)
    page.click("#review-it", delay=400)
    expect(page.locator("#findings > .slip")).to_be_visible()
    page.get_by_text("Back to the game").tap()
    page.check("#guide-shown")
    page.keyboard.press("r")  # the losing choice again
    page.tap("#guide-rejoin")
    expect(page.locator(".guided")).to_be_visible()
    assert lineup(page) == cards

    page.reload()
    while "You won" not in page.inner_text("#message"):
        expect(page.locator(".guided")).to_be_visible()
        standing = page.inner_text(".piles")
        page.locator(".guided").dispatch_event("click")
        expect(page.locator(".piles")).not_to_have_text(standing, use_inner_text=True)
    expect(page.locator("#message")).to_contain_text("in a single pass")


def test_play_from_a_step_of_the_winning_line(page, address):
    lose(page, address)
    page.tap("#review-it")
    page.check("#best-line")
    page.keyboard.press("ArrowRight")
    triplet = page.inner_text("#review .caption").split("take ")[1]
    page.tap("#play-here")
    expect(page.locator("#guide-says")).to_have_text(f"Take {triplet}")


def test_hint_and_review_name_a_fatal_move_made_in_the_middle_of_a_later_pass(page, address):
    games = (osama.replay("greedy", 1, seed) for seed in range(1, 200))
    seed, turns = next(
        (seed, game.turns)
        for seed, game in enumerate(games, 1)
        if any(turn.why_fatal and turn.pass_number == 2 and turn.position.stock for turn in game.turns)
    )
    fatal = next(turn for turn in turns if turn.why_fatal)
    deal = f"seed:{seed}:1"
    first_pass = [osama.Step(turn.position.dealt, turn.choice) for turn in turns if turn.pass_number == 1]
    begin(page, address, f"{deal}&seed={seed}")
    set_option(page, "#warn", False)
    page.keyboard.type(keys_for(deal, first_pass) + "d" * (53 - first_pass[-1].dealt))
    dealt = 4
    for turn in turns[len(first_pass) : turns.index(fatal) + 1]:
        page.keyboard.type("d" * (turn.position.dealt - dealt) + "1")
        dealt = turn.position.dealt

    named = f"in pass 2, with {dealt} cards dealt, was fatal: {fatal.why_fatal}."
    page.keyboard.press("h")
    expect(page.locator("#message")).to_contain_text(named)
    page.tap("#review-it")
    expect(page.locator("#findings > .fatal")).to_contain_text(named)
    expect(page.locator("#pass")).to_have_value("2")
    expect(page.locator("#review .caption")).to_contain_text(re.compile("you took .* That was fatal"))
    page.select_option("#pass", "1")
    expect(page.locator("#findings > .fatal")).to_contain_text(named)
    go_back(page, "fatal")
    expect(page.locator("#standing")).to_have_text(f"Pass 2 · {len(fatal.position.cards)} in play")
    expect(page.locator("#stock")).to_have_text(str(len(fatal.position.stock)))
    guide = page.evaluate("import('/page/table.js').then(({ now }) => now.game.guide)")
    assert guide is None or sum(step.endswith("|") for step in guide["line"]) == 1  # of this pass, if it can be won


def test_mistakes_come_first_and_the_best_blind_choice_is_bad_luck(page, address):
    play_first_pass(page, address, 60)
    page.tap("#review-it")
    first = page.locator("#findings > li").first
    expect(first).to_contain_text(re.compile(r"With 45 cards dealt: .*Taking .* exactly 9.0%.*Dealing on.* 30.8%"))
    expect(page.locator("#findings > .slip")).to_contain_text(
        re.compile("with 42 cards dealt.*the best, so this was bad luck")
    )
    expect(page.locator("#graph line.mistake")).to_have_count(page.locator("#findings > .mistake").count())
    expect(page.locator("#graph rect.unlucky").first).to_be_visible()
    first.get_by_text("Go back to it").tap()
    expect(page.locator("#stock")).to_have_text("7")


def test_a_pass_picked_with_the_mouse_is_stepped_through_and_survives_a_reload(desktop, address):
    begin(desktop, address)
    desktop.keyboard.type("d" * 98)
    desktop.click("#review-it")
    expect(desktop.locator("#pass")).to_have_value("2")
    desktop.focus("#pass")
    desktop.select_option("#pass", "1")
    expect(desktop.locator("#reviewed")).to_be_visible()
    for key, step in (("Home", 1), ("ArrowRight", 2), ("End", 49)):
        desktop.keyboard.press(key)
        expect(desktop.locator("#review .words .count")).to_have_text(f"Step {step} of 49")
    desktop.reload()
    expect(desktop.locator("#reviewed")).to_be_visible()
    expect(desktop.locator("#pass")).to_have_value("1")


def test_a_pass_with_a_triplet_still_on_offer_has_not_ended(page, address):
    deal = next(deal for deal in osama.RandomDeals(200) if osama.solve(deal).line[-1].dealt == 52)
    keys = keys_for(str(deal), osama.solve(deal).line)
    begin(page, address, str(deal))
    page.keyboard.type(keys[:-1])
    page.tap("#review-it")
    expect(page.locator("#question")).to_contain_text("counts as help")
    enter(page, "#question-yes")
    expect(page.locator("#findings")).to_contain_text("can still be won")
    page.keyboard.press("End")
    expect(page.locator("#review .caption")).to_contain_text("You stopped here")
    page.get_by_text("Back to the game").tap()
    page.keyboard.press("d")
    expect(page.locator("#standing")).to_contain_text("Pass 2")
    page.click("#review-it", delay=400)
    expect(page.locator("#findings > .mistake").first).to_contain_text("Reshuffling left you exactly 0.0%")
    expect(page.locator("#figures")).to_contain_text("it came to nothing")
    expect(page.locator("#pass")).to_have_value("1")


def test_a_fatal_move_is_shown_once_and_never_called_luck(page, address):
    play_first_pass(page, address, 42, "greedy")
    page.tap("#review-it")
    expect(page.locator("#figures")).to_contain_text("A fatal move lost the game.")
    said = page.locator("#findings").text_content() + page.inner_text("#figures")
    assert said.count("was fatal:") == 1
    assert not re.search("gave away 0.0|clearly a mistake|bad luck", said)


def test_on_a_phone_the_open_finding_holds_the_table_and_one_way_back(page, address):
    play_first_pass(page, address, 60)
    page.tap("#review-it")
    expect(page.locator("#reviewed")).to_be_visible()
    for summary in page.locator("#findings summary").all():
        summary.tap()
        expect(page.locator("#findings details[open] #review-table")).to_be_visible()
        expect(page.locator("#findings button.main:visible")).to_have_count(1)
        assert page.locator("#review-table").bounding_box()["y"] - summary.bounding_box()["y"] < 600


def test_a_review_stays_open_after_playing_on_and_says_when_the_win_is_gone(page, address):
    play_first_pass(page, address, 60)
    page.tap("#review-it")
    expect(page.locator("#findings details[open]")).to_contain_text("The face-up win was already gone here")
    figures = page.inner_text("#figures")
    go_back(page, "mistake")
    expect(page.locator("#stock")).to_have_text("7")
    expect(page.locator("#guide")).to_be_hidden()
    page.keyboard.press("d")
    expect(page.locator("#stock")).to_have_text("6")
    page.reload()
    page.tap("#review-it")
    expect(page.locator("#figures")).to_contain_text("before you went back")
    assert page.inner_text("#figures").endswith(figures)
    go_back(page, "slip")
    page.check("#guide-shown")
    expect(page.locator(".guided")).to_be_visible()
