// What a game is called, and what is known about it. What only the server can tell is asked once, and then kept.

import { post, Refusal } from "./api.js";
import { isTouched, isWon, request, wins } from "./games.js";
import { passesIn, removalsIn } from "./lines.js";
import { note, store } from "./table.js";
import { variantOf } from "./variant.js";
import { counted, passesInWords } from "./words.js";

const DATED_DEAL = /^seed:((\d{4})(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])):\d+$/;
const NUMBERED_DEAL = /^[\w-]+(:\d+)+$/;

const inFull = (date) => date.toLocaleDateString("en-GB", { day: "numeric", month: "long", year: "numeric" });

export const seedOfDay = (date) => 10_000 * date.getFullYear() + 100 * (date.getMonth() + 1) + date.getDate();
export const nameOf = ({ name, deal }) => name ?? (NUMBERED_DEAL.test(deal) ? deal : "from a list of cards");
export const dateInWords = ({ begun }) => (begun ? inFull(new Date(begun)) : "No date was kept");

export function dailyInWords({ deal, isDaily }) {
  if (!isDaily) return "";
  const [year, month, day] = deal.match(DATED_DEAL).slice(2).map(Number);
  return `Deal of the day for ${inFull(new Date(year, month - 1, day))}.`;
}

export function gradeInWords({ grade }) {
  if (!grade) return "Not graded yet";
  if (grade.winnable === null) return "Could not be graded";
  if (!grade.winnable) return "Not winnable in one pass";
  if (grade.detours === 0) return "Easy: no detour";
  const level = grade.detours <= 2 ? "Medium" : grade.detours <= 4 ? "Hard" : "Very hard";
  return `${level}: ${counted(grade.detours, "detour")}`;
}

export function lineInWords(game, line) {
  const passes = passesIn(line);
  if (wins(game, line)) return `Won in ${passesInWords(passes)}`;
  const state = store.stateAfter(game, line) === "lost" ? "Lost" : "Unfinished";
  return `${state} in pass ${passes}, with ${counted(removalsIn(line), "triplet")} taken`;
}

/** A win stays the result, whatever was played after it. */
export function resultInWords(game) {
  if (!isTouched(game)) return "Not started";
  if (!isWon(game)) return lineInWords(game, game.line);
  const winningLines = game.lines.filter((line) => wins(game, line));
  const [quickest] = winningLines.sort((one, other) => passesIn(one) - passesIn(other));
  return lineInWords(game, quickest);
}

/** A deal of the day is recognised however it was opened, by a link too. */
export async function learnIfDaily(game) {
  const seed = game.deal.match(DATED_DEAL)?.[1];
  if (!seed || game.isDaily !== undefined) return;
  const [{ name }] = await post("deal", { seed: Number(seed), winnable: true, ...variantOf(game) });
  note(game, { isDaily: name === game.deal });
}

export async function learnResults(game) {
  for (const line of game.lines.filter((each) => !store.stateAfter(game, each))) {
    const { state } = await post("play", request(game, line));
    store.addLine(game, line, state);
  }
}

export async function learnGrade(game) {
  if (typeof game.grade?.winnable === "boolean") return;
  try {
    const { winnable, detours } = await post("solve", { deal: game.deal, grade: true, ...variantOf(game) });
    note(game, { grade: { winnable, detours } });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    note(game, { grade: { winnable: null } }); // it is asked for again when the game is next listed
  }
}
