// The games that a browser keeps, which all its tabs share. There is no limit on their number.
//
// Tabs cannot lock the storage, so play is never kept as a value that one of them could overwrite. Each line is a
// key of its own, which spells out the game and the steps:
//
//   osama-game-2 \t ["ms:617",1,"10,20,30",false] \t line \t 4 5 6 6:LRR
//
// Its value has the line's `order` among the game's lines, and `fatalAfter`: how many triplets were taken before its
// fatal move, or null if it has none. A line that an earlier release stored has neither.
//
// A line's key is removed only once a longer line that contains it is saved. The cursor and each other note on a game,
// such as its grade, have a key too. Of those, the last one written counts.

import { joinedFirstLine } from "./first-line.js";
import { idOf, isTouched } from "./games.js";
import { beginsWith } from "./lines.js";

/** The key under which a tab, in its own storage, keeps the deal that is on its table. */
export const ON_TABLE = "osama-on-table-2";

const PREFIX = "osama-game-2";
const SEPARATOR = "\t"; // JSON never holds one unescaped

const keyOf = (...parts) => [PREFIX, ...parts].join(SEPARATOR);
const lineKey = (game, line) => keyOf(idOf(game), "line", line.join(" "));
const hasAllLinesOf = (game, other) => other.lines.every((start) => game.lines.some((line) => beginsWith(line, start)));
const isExtendedBy = (line, other) => other.length > line.length && beginsWith(other, line);

export function openStore(shelf) {
  const keysUnder = (...parts) => {
    const start = keyOf(...parts, "");
    return shelf.keys().filter((key) => key.startsWith(start));
  };
  const linesOf = (game) => keysUnder(idOf(game), "line").map((key) => key.split(SEPARATOR)[3].split(" "));
  const factsOf = (game, line) => shelf.get(lineKey(game, line)) ?? {};
  const orderOf = (game, line) => factsOf(game, line).order ?? 0;

  function assemble(id, keys) {
    const notes = {};
    const allLines = [];
    for (const key of keys.toSorted()) {
      const [, , kind, steps] = key.split(SEPARATOR);
      if (kind === "line") allLines.push(steps.split(" "));
      else notes[kind] = shelf.get(key);
    }
    const lines = allLines.filter((line) => !allLines.some((other) => isExtendedBy(line, other)));
    if (!lines.length) return null;
    const [deal, seed, targets, jokers] = JSON.parse(id);
    const named = { deal, seed, targets, jokers };
    lines.sort((one, other) => orderOf(named, one) - orderOf(named, other));
    const { cursor, ...otherNotes } = notes;
    const followed = cursor && lines.find((line) => beginsWith(line, cursor.line.split(" ")));
    const line = followed ?? lines[0];
    const place = followed ? cursor.place : line.length - 1;
    return { ...otherNotes, ...named, lines, line, place };
  }

  /** Add a line to a game, with any facts about it. One that carries another on takes its place in the order. */
  function addLine(game, line, facts = {}) {
    const known = linesOf(game);
    if (known.some((other) => isExtendedBy(line, other))) return;
    const starts = known.filter((other) => beginsWith(line, other));
    const orders = (lines) => lines.map((each) => orderOf(game, each));
    const order = starts.length ? Math.min(...orders(starts)) : Math.max(0, ...orders(known)) + 1;
    if (!shelf.set(lineKey(game, line), { ...factsOf(game, line), ...facts, order })) return;
    for (const shorter of starts.filter((other) => other.length < line.length)) shelf.remove(lineKey(game, shorter));
  }

  function note(game, notes) {
    for (const [kind, value] of Object.entries(notes)) shelf.set(keyOf(idOf(game), kind), value);
  }

  /** The game of a deal, or null if it has never been opened. */
  const find = (deal) => assemble(idOf(deal), keysUnder(idOf(deal)));

  /** Keep a game's line and cursor. The facts are those of the table at the cursor. */
  function save(game, facts = {}) {
    const isAtEnd = game.place === game.line.length - 1;
    addLine(game, game.line, isAtEnd ? facts : {});
    note(game, { cursor: { line: game.line.join(" "), place: game.place } });
  }

  return {
    addLine,
    factsOf,
    find,
    note,
    save,

    /** Has the player removed this game, perhaps in another tab, since it was read? */
    hasLost: (game) => !linesOf(game).some((line) => beginsWith(line, game.lines.at(-1))),

    /** Every game, beginning with the one that was last on a table. */
    all() {
      const keysById = new Map();
      for (const key of keysUnder()) {
        const id = key.split(SEPARATOR)[1];
        keysById.set(id, [...(keysById.get(id) ?? []), key]);
      }
      const games = [...keysById].map(([id, keys]) => assemble(id, keys)).filter(Boolean);
      return games.sort((one, other) => (other.used ?? 0) - (one.used ?? 0));
    },

    /** Of the games with a move in them, the last that was on a table before this one. */
    before(game) {
      const parts = keysUnder().map((key) => key.split(SEPARATOR));
      const touched = new Set(parts.filter(([, , kind, steps]) => kind === "line" && steps.includes(" ")).map(([, id]) => id));
      const uses = [...touched].map((id) => ({ id, used: shelf.get(keyOf(id, "used")) ?? 0 }));
      const [last] = uses.filter(({ id, used }) => used < game.used && id !== idOf(game)).sort((one, other) => other.used - one.used);
      return last ? assemble(last.id, keysUnder(last.id)) : null;
    },

    /**
     * Join a game from elsewhere to whatever is kept of its deal. Every line of both stays, and so do the kept notes.
     * The cursor moves only if that game has carried the kept one on.
     */
    merge(game) {
      const { deal, seed, targets, jokers, lines, line, place, first, ...notes } = game;
      const found = find(game);
      const kept = found && isTouched(found) ? found : null;
      for (const each of lines) addLine(game, each);
      if (!kept || (hasAllLinesOf(game, kept) && !hasAllLinesOf(kept, game))) save(game);
      note(game, Object.fromEntries(Object.entries(notes).filter(([kind]) => !kept || kept[kind] === undefined)));
      const joined = joinedFirstLine(found ?? game, game);
      if (joined) note(game, { first: joined });
      if (game.begun < kept?.begun) note(game, { begun: game.begun });
    },

    /** Only the player ever removes a game. */
    remove(game) {
      keysUnder(idOf(game)).forEach(shelf.remove);
      shelf.flush();
    },
  };
}
