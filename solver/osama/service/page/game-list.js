// The list of games, from which any game and any of its lines can be opened.

import { arrivals } from "./address.js";
import { $, button, confirmed, element, handler, paragraph } from "./dom.js";
import * as facts from "./game-facts.js";
import { exportGames, importGames } from "./game-files.js";
import { canRedo, isSameGame, isTouched, reached } from "./games.js";
import { drawProgress, learnProgress } from "./progress.js";
import { browserShelf } from "./shelf.js";
import { catchUp, inTurn, jumpTo, now, open, store, warnIfUnsaved } from "./table.js";
import { counted, rulesInWords } from "./words.js";

const GAMES_AT_A_TIME = 20;
let unlisted = [];

const isOnTable = (game) => Boolean(now.game) && isSameGame(game, now.game);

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
  const uncounted = game.first ? [] : [paragraph("Not counted: it was begun before the page kept track of help.", "uncounted")];
  return [title, paragraph(facts.resultInWords(game), "result"), gradeAndDate, ...uncounted];
}

function lineButtons(game) {
  return game.lines.map((line, place) => {
    const isShown = isOnTable(game) && String(line) === String(now.game.line);
    const text = `Line ${place + 1}: ${facts.lineInWords(game, line)}${isShown ? " (on the table)" : ""}`;
    return Object.assign(openButton(text, () => jumpTo(reached(game, line))), { ariaCurrent: isShown });
  });
}

/** At the result that the list shows for it. */
function openGame(listed) {
  const game = store.find(listed);
  if (!game) throw new Error("This game has been removed.");
  const win = facts.quickestWin(game);
  return win ? jumpTo(reached(game, win)) : open(game);
}

async function remove(game, item) {
  const text = `Deal ${facts.nameOf(game)} and all that you played in it will be gone for good.`;
  if (!(await confirmed({ title: "Remove this game?", text, no: "Keep it", yes: "Remove it" }))) return;
  store.remove(game);
  warnIfUnsaved();
  item.remove();
  drawProgress();
  await inTurn(catchUp);
}

/** Add a game to the list. Returns a function that asks the server for what the entry lacks. */
function list(game) {
  const about = element("div", { className: "about" }, ...description(game));
  const row = element("div", { className: "row" }, about, openButton("Open", () => openGame(game)));
  const lines = element("div", {}, ...lineButtons(game));
  const summary = element("summary", {}, `${counted(game.lines.length, "line")} played`);
  const item = element("li", {}, row, element("details", { hidden: game.lines.length < 2 && !canRedo(game) }, summary, lines));
  if (!isOnTable(game)) row.append(button("Remove", () => remove(game, item)));
  $("kept-games").append(item);

  return async () => {
    const isInView = () => item.isConnected && $("game-list").open;
    if (isInView() && (await facts.learnResults(game))) return listAll();
    for (const learn of [facts.learnIfDaily, facts.learnGrade]) if (isInView()) await learn(game);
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

/** A game is listed from its first move. */
async function listAll() {
  unlisted = store.all().filter(isTouched);
  $("kept-games").replaceChildren();
  drawProgress();
  await listMore();
  drawProgress();
  await learnProgress();
}

export async function showGames() {
  await inTurn(() => $("game-list").showModal());
  $("progress").open = false;
  $("game-list").scrollTop = 0;
  tell("");
  handler(listAll)(); // grading may be slow, so it is not waited for
}

function tell(text, className = "") {
  Object.assign($("game-file-says"), { textContent: text, className });
}

async function importChosen() {
  const [file] = $("game-file").files;
  if (!file) return;
  tell(`Checking ${file.name}…`);
  try {
    const { all, added } = await importGames(file);
    const read = `${file.name} had ${counted(all, "game")}: ${added} new, and ${all - added} joined to yours.`;
    if (browserShelf.isSaved()) tell(read);
    else tell(`${read} This browser's storage is full or turned off, so keep the file: some will be gone after a reload.`, "refused");
  } catch (error) {
    return tell(error.message, "refused"); // here, since the page's notices lie behind the list
  } finally {
    $("game-file").value = "";
  }
  warnIfUnsaved();
  await inTurn(catchUp);
  await listAll();
}

$("export").onclick = handler(() => tell(`Exported ${counted(exportGames(), "game")}.`));
$("import").onclick = () => $("game-file").click();
$("game-file").onchange = handler(importChosen);
$("progress").ontoggle = handler(learnProgress);
$("older-games").onclick = handler(listMore);
arrivals.addEventListener("arrive", () => $("game-list").close());
