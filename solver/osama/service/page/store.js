// The games that a browser keeps, which all its tabs share. There is no limit on their number.
//
// Tabs cannot lock the storage, so play is never kept as a value that one of them could overwrite. Each line is a
// key of its own, which spells out the game and the steps:
//
//   osama-game-2 \t ["ms:617",1,"10,20,30",false] \t line \t 4 5 6 6:LRR
//
// A line's key is removed only once a longer line that contains it is saved. The cursor and each other note on a game,
// such as its grade, have a key too. Of those, the last one written counts.

import { idOf } from "./games.js";
import { beginsWith } from "./lines.js";

/** The key under which a tab, in its own storage, keeps the deal that is on its table. */
export const ON_TABLE = "osama-on-table-2";

const PREFIX = "osama-game-2";
const SEPARATOR = "\t"; // JSON never holds one unescaped

const keyOf = (...parts) => [PREFIX, ...parts].join(SEPARATOR);
const lineKey = (game, line) => keyOf(idOf(game), "line", line.join(" "));
const isExtendedBy = (line, other) => other.length > line.length && beginsWith(other, line);

export function openStore(shelf) {
  const keysUnder = (...parts) => {
    const start = keyOf(...parts, "");
    return shelf.keys().filter((key) => key.startsWith(start));
  };
  const linesOf = (game) => keysUnder(idOf(game), "line").map((key) => key.split(SEPARATOR)[3].split(" "));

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
    const { cursor, ...otherNotes } = notes;
    const followed = cursor && lines.find((line) => beginsWith(line, cursor.line.split(" ")));
    const line = followed ?? lines[0];
    const place = followed ? cursor.place : line.length - 1;
    return { ...otherNotes, deal, seed, targets, jokers, lines, line, place };
  }

  /** Add a line to a game. `state` is what the server says of its end, such as "lost", if that is known. */
  function addLine(game, line, state = null) {
    const known = linesOf(game);
    if (known.some((other) => isExtendedBy(line, other))) return;
    const key = lineKey(game, line);
    if (!shelf.set(key, { state: state ?? shelf.get(key)?.state })) return;
    for (const shorter of known.filter((other) => isExtendedBy(other, line))) shelf.remove(lineKey(game, shorter));
  }

  function note(game, notes) {
    for (const [kind, value] of Object.entries(notes)) shelf.set(keyOf(idOf(game), kind), value);
  }

  return {
    addLine,
    note,
    stateAfter: (game, line) => shelf.get(lineKey(game, line))?.state,

    /** The game of a deal, or null if it has never been opened. */
    find: (deal) => assemble(idOf(deal), keysUnder(idOf(deal))),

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

    /** Keep a game's line and cursor. `state` is that of the table at the cursor. */
    save(game, state) {
      const isAtEnd = game.place === game.line.length - 1;
      addLine(game, game.line, isAtEnd ? state : null);
      note(game, { cursor: { line: game.line.join(" "), place: game.place } });
    },

    /** Only the player ever removes a game. */
    remove(game) {
      keysUnder(idOf(game)).forEach(shelf.remove);
      shelf.flush();
    },
  };
}
