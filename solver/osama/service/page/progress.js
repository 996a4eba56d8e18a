// How a player is getting on: one line, which unfolds into figures.

import { post, Refusal } from "./api.js";
import { $, element, paragraph, shape } from "./dom.js";
import { firstLineOf, isWonAlone, isWonWithHelp } from "./first-line.js";
import { dayOfDaily, seedOfDay } from "./game-facts.js";
import { isSameGame, isTouched, isWon, request } from "./games.js";
import { passesIn } from "./lines.js";
import { note, now, store } from "./table.js";
import { isSameVariant, STANDARD } from "./variant.js";
import { counted, percent, points, rulesInWords } from "./words.js";

const CHAMPIONS_FIRST_PASSES = 0.238; // under the standard rules, as the results have it
const GAMES_AVERAGED = 10;
const JUDGE = 2; // a game that an earlier judge scored is scored again

const isPastFirstPass = (game) => passesIn(firstLineOf(game)) > 1;
const average = (numbers) => numbers.reduce((sum, each) => sum + each) / numbers.length;

/** Those under the table's rules, oldest first. Leaving a game does not take it out of the count. */
function gamesThatCount() {
  const games = store.all().filter((game) => isTouched(game) && game.first && isSameVariant(game, now.game ?? STANDARD));
  return games.sort((one, other) => one.begun - other.begun);
}

/** Is it still being played here? */
function isUndecided(game) {
  const isOnTable = now.table && isSameGame(game, now.game);
  return isOnTable && !isWon(game) && now.table.state === "playing" && now.table.safe;
}

/** Days in a row, up to today or yesterday, on which that day's deal was begun, and then won without help. */
function runOfDailies() {
  const dailies = store.all().filter((game) => game.isDaily && isWonAlone(game));
  const days = new Set(dailies.filter((game) => dayOfDaily(game) >= seedOfDay(new Date(game.begun))).map(dayOfDaily));
  const day = new Date();
  const goBackADay = () => day.setDate(day.getDate() - 1);
  if (!days.has(seedOfDay(day))) goBackADay();
  let run = 0;
  for (; days.has(seedOfDay(day)); goBackADay()) run++;
  return run;
}

function figure(title, value, more = "") {
  return element("div", {}, element("dt", {}, title), element("dd", {}, element("b", {}, value), element("span", { className: "note" }, more)));
}

function share(title, won, games, more) {
  return figure(title, `${won.length} of ${games.length}${games.length ? ` (${percent(won.length / games.length, 0)})` : ""}`, more);
}

/** A dot for each game, and a line for the average of the latest few. */
function plot(losses) {
  const top = Math.ceil(20 * Math.max(0.05, ...losses)) / 20;
  const across = (place) => `${(100 * (place + 0.5)) / losses.length}%`;
  const down = (loss) => `${100 - (100 * loss) / top}%`;
  const means = losses.map((_, place) => average(losses.slice(Math.max(0, place + 1 - GAMES_AVERAGED), place + 1)));
  const picture = shape("svg", { role: "img", "aria-label": "Points given away in each game, from the oldest to the newest" });
  picture.append(
    ...means.slice(1).map((mean, place) => shape("line", { x1: across(place), y1: down(means[place]), x2: across(place + 1), y2: down(mean) })),
    ...losses.map((loss, place) => shape("circle", { cx: across(place), cy: down(loss), r: 3 })));
  const scale = element("div", { className: "scale" }, element("span", {}, Math.round(100 * top)), element("span", {}, "0"));
  const caption = `Points given away in each first pass, oldest first. The line averages the last ${GAMES_AVERAGED}. Lower is better.`;
  return [element("div", { className: "plot" }, scale, picture), paragraph(caption, "note")];
}

function headline(decided, run) {
  if (!decided.length) return "No game finished yet";
  const helped = decided.filter(isWonWithHelp).length;
  const won = `Won ${decided.filter(isWon).length} of ${counted(decided.length, "game")}`;
  return `${won}${helped ? `, ${helped} with help` : ""}${run ? ` · ${run}-day run` : ""}`;
}

export function drawProgress() {
  const games = gamesThatCount();
  const rules = now.game ?? STANDARD;
  const decided = games.filter((game) => !isUndecided(game));
  const firstPasses = games.filter((game) => !isUndecided(game) || isPastFirstPass(game));
  const losses = games.map((game) => game.judged?.givenAway).filter((loss) => typeof loss === "number");
  const champion = isSameVariant(rules, STANDARD) ? `The champion wins ${percent(CHAMPIONS_FIRST_PASSES, 0)}` : "";
  const given = losses.length ? points(average(losses)) : "None judged";
  const run = runOfDailies();
  const figures = element("dl", {},
    share("Won without help", decided.filter(isWonAlone), decided),
    share("Won with help", decided.filter(isWonWithHelp), decided),
    share("First passes won without help", firstPasses.filter((game) => isWonAlone(game) && !isPastFirstPass(game)), firstPasses, champion),
    figure("Run of daily deals", counted(run, "day")),
    figure("Points given away per game", given));
  const help = "Help is a hint or a solution, or going back and then playing differently.";
  const about = `For ${rulesInWords(rules)}. ${help} A game that you left counts as not won, until you win it.`;
  $("progress").firstChild.textContent = headline(decided, run);
  $("progress").lastChild.replaceChildren(figures, ...(losses.length > 1 ? plot(losses) : []), paragraph(about, "note"));
}

/** Ask the judge about each first pass that was played to its end with no help. The answer is kept with the game. */
export async function learnProgress() {
  for (const game of gamesThatCount().filter((each) => each.judged?.line !== each.first.line || each.judged.by !== JUDGE).reverse()) {
    if (!$("game-list").open || !$("progress").open) return;
    note(game, { judged: { by: JUDGE, line: game.first.line, givenAway: await givenAwayIn(game) } });
    drawProgress();
  }
}

async function givenAwayIn(game) {
  try {
    const asked = request(game, firstLineOf(game));
    const { state, safe, stock, moves } = await post("play", asked);
    const isOver = isPastFirstPass(game) || state !== "playing" || !safe || !(stock.length || moves.some((offer) => !offer.why_fatal));
    return isOver ? (await post("review", { ...asked, pass_number: 1 })).given_away : null;
  } catch (error) {
    if (error instanceof Refusal && error.status === 422) return null;
    throw error;
  }
}
