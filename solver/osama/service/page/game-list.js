// The list of games, from which any game and any of its lines can be opened.

import { $, button, confirmed, element, handler, paragraph } from "./dom.js";
import * as facts from "./game-facts.js";
import { isSameGame, reached } from "./games.js";
import { inTurn, now, open, setTable, store, warnIfUnsaved } from "./table.js";
import { rulesInWords } from "./words.js";

const GAMES_AT_A_TIME = 20;
let unlisted = [];

function openButton(text, putOnTable) {
  return button(text, () => {
    $("game-list").close();
    scrollTo(0, 0);
    return inTurn(putOnTable);
  });
}

function description(game) {
  const title = element("p", {}, "Deal ", element("b", {}, facts.nameOf(game)), `, ${rulesInWords(game)}. `);
  title.append(facts.dailyInWords(game));
  const gradeAndDate = paragraph(`${facts.gradeInWords(game)} · ${facts.dateInWords(game)}`, "note");
  return [title, paragraph(facts.resultInWords(game), "result"), gradeAndDate];
}

function lineButtons(game) {
  return game.lines.map((line, place) => {
    const text = `Line ${place + 1}: ${facts.lineInWords(game, line)}`;
    return openButton(text, () => setTable(reached(game, line)));
  });
}

async function remove(game, item) {
  const text = `Deal ${facts.nameOf(game)} and all that you played in it will be gone for good.`;
  if (!(await confirmed({ title: "Remove this game?", text, no: "Keep it", yes: "Remove it" }))) return;
  store.remove(game);
  warnIfUnsaved();
  item.remove();
}

/** Add a game to the list. Returns a function that asks the server for what the entry lacks. */
function list(game) {
  const about = element("div", { className: "about" }, ...description(game));
  const row = element("div", { className: "row" }, about, openButton("Open", () => open(game)));
  const lines = element("div", {}, ...lineButtons(game));
  const summary = element("summary", {}, `${game.lines.length} lines played`);
  const item = element("li", {}, row, element("details", { hidden: game.lines.length < 2 }, summary, lines));
  if (!now.game || !isSameGame(game, now.game)) row.append(button("Remove", () => remove(game, item)));
  $("kept-games").append(item);

  return async () => {
    for (const learn of [facts.learnResults, facts.learnIfDaily, facts.learnGrade]) {
      if (item.isConnected && $("game-list").open) await learn(game);
    }
    const learnt = store.find(game) ?? game;
    about.replaceChildren(...description(learnt));
    lines.replaceChildren(...lineButtons(learnt));
  };
}

async function listMore() {
  const completions = unlisted.splice(0, GAMES_AT_A_TIME).map(list);
  $("older-games").hidden = !unlisted.length;
  for (const complete of completions) await complete();
}

export async function showGames() {
  unlisted = await inTurn(store.all);
  $("kept-games").replaceChildren();
  $("game-list").showModal();
  handler(listMore)(); // grading may be slow, so it is not waited for
}

$("older-games").onclick = handler(listMore);
addEventListener("hashchange", () => $("game-list").close());
