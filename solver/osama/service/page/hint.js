// Hints on the Play screen.

import { post } from "./api.js";
import { spell } from "./cards.js";
import { estimateInWords, fatalMoveInWords } from "./chances.js";
import { $ } from "./dom.js";
import { inTurn, noteHelp, now } from "./table.js";
import { variantOf } from "./variant.js";
import { percent } from "./words.js";

/** A hint may be slow, so it is not waited for, and is dropped if play has moved on. */
export async function hint() {
  const { table, game } = await inTurn(() => ({ ...now }));
  if (!table || table.state === "won") return;
  if (table.fatal_move) {
    noteHelp(game);
    $("message").textContent = fatalMoveInWords(table.fatal_move);
    return;
  }
  const known = $("peek").checked ? { stock: table.stock.join(" ") } : { discarded: table.discarded.join(" ") };
  const { options } = await post("hint", { lineup: table.lineup.join(" "), ...known, ...variantOf(game) });
  if (table !== now.table) return;
  noteHelp(game);
  options.forEach((option, place) => {
    const button = option.move ? $("takes").children[place] : $("deal-card");
    button.querySelector("small").textContent = outlook(option);
    button.classList.toggle("best", option.best);
  });
  $("message").textContent = hintInWords(options);
}

function outlook({ fatal, wins, chance, estimate }) {
  if (fatal) return "fatal";
  if (wins !== null) return wins ? "can win" : "cannot win";
  return chance !== null ? percent(chance) : `≈${estimateInWords(estimate)}`;
}

function hintInWords(options) {
  const fatal = options.find((option) => option.fatal);
  if (fatal) return `Taking ${spell(fatal.cards.split(" "))} is fatal: ${fatal.why_fatal}.`;
  if (options[0].wins !== null) return "Each choice says whether this pass can still be won, knowing the stock.";
  return `Each choice shows its ${options[0].chance === null ? "estimated" : "exact"} chance of winning this pass.`;
}
