// The card of secret rules. Its words all come from the server.

import { download, get } from "./api.js";
import { $, element, handler, oneAtATime, paragraph } from "./dom.js";
import { loadDraft, saveDraft } from "./drafts.js";
import { practiseWith } from "./practice.js";
import { now } from "./table.js";
import { isSameVariant, STANDARD, variantOf, variantPicker } from "./variant.js";
import { rulesInWords } from "./words.js";

const picker = variantPicker($("rules-variant"), handler(choose));
const query = () => String(new URLSearchParams(picker.get()));

/** The card opens for the rules of the game on the table, unless others were chosen here since that game's were. */
export function show() {
  const [chosen, ofGame] = [loadDraft("rules"), variantOf(now.game ?? STANDARD)];
  picker.set(chosen && isSameVariant(chosen.ofGame, ofGame) ? chosen.variant : ofGame);
  return draw();
}

function choose() {
  saveDraft("rules", { variant: picker.get(), ofGame: variantOf(now.game ?? STANDARD) });
  return draw();
}

async function draw() {
  const [variant, asked, game] = [picker.get(), query(), now.game];
  $("card").hidden = true;
  practiseWith(asked);
  const guide = await get(`rules/guide?${asked}`);
  if (asked !== query()) return;
  const other = game && !isSameVariant(game, variant) ? ` Your game on the table has other rules: ${rulesInWords(game)}.` : "";
  $("card-for").textContent = `This card is for ${rulesInWords(variant)}.${other}`;
  const [ladder, ...neverCounting] = guide.ladders;
  $("card-opening").replaceChildren(...guide.opening.map((section) => drawSection(section)));
  $("about-partners").replaceChildren(drawSection(guide.table));
  $("partners").replaceChildren(...guide.partners.map(drawPartners));
  $("card-rules").replaceChildren(
    drawSection(ladder, { id: "ladder" }),
    ...neverCounting.map((section) => drawSection(section, { id: "never-counting" })),
    drawSection(guide.figures));
  $("card-title").textContent = guide.title;
  $("rules").style.setProperty("--points", `${guide.points}pt`);
  const rules = [...$("ladder").querySelectorAll(".rule")].map((rule, place) => linkTo(`Rule ${place + 1}`, rule));
  const others = neverCounting.length ? [linkTo("Without counting", $("never-counting"))] : [];
  $("card-links").replaceChildren(...rules, ...others, linkTo("Practice", $("practice")));
  $("card").hidden = false;
}

/** The address names the screen, so it stays as it is. */
function linkTo(text, part) {
  part.tabIndex = -1;
  const onclick = (event) => {
    event.preventDefault();
    part.scrollIntoView();
    part.focus({ preventScroll: true });
  };
  return element("a", { href: "#rules", onclick }, text);
}

function drawSection({ heading, paragraphs, rules }, properties = {}) {
  const section = element("div", properties, element("h2", {}, heading), ...paragraphs.map((text) => paragraph(text)));
  if (rules.length) section.append(element("ul", {}, ...rules.map(drawRule)));
  return section;
}

function drawRule({ heading, why, steps, example, worth }) {
  return element("li", { className: "rule" },
    element("h3", {}, heading),
    paragraph(why, "note why"),
    element("ol", {}, ...steps.map((step) => element("li", {}, step))),
    element("p", { className: "worked" }, ...example.map((line) => element("span", {}, `${line} `))),
    paragraph(worth, "note"));
}

function drawPartners([value, pairs]) {
  return element("tr", {},
    element("th", { scope: "row" }, value),
    element("td", {}, ...pairs.flatMap((pair) => [element("span", {}, pair), " "])));
}

$("print").onclick = oneAtATime(() => download(`rules/page?${query()}`));
