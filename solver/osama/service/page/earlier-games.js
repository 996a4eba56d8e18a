// Bring in the games that release 0.2.0 stored.
//
// It kept one list of games for the browser and one for each tab, and the last of a list was on the table. Start again
// made a second game of a deal, which is now a second line.

import { dealOf } from "./games.js";
import { stepOf } from "./lines.js";
import { ON_TABLE } from "./store.js";

const KEY = "osama-games-1";

const isGame = (game) => typeof game?.deal === "string" && Array.isArray(game.steps) && game.steps.length > 0;

function listOn(shelf) {
  const list = shelf.get(KEY);
  return Array.isArray(list) ? list.filter(isGame) : [];
}

/** The browser's list comes first. It has the later copy of a game that both lists hold, so it sets the cursor. */
export function importEarlierGames(store, browserShelf, tabShelf) {
  const [browserList, tabList] = [listOn(browserShelf), listOn(tabShelf)];
  for (const list of [browserList, tabList]) {
    const unknown = list.filter((game) => !store.find(game));
    for (const [order, game] of list.entries()) {
      const line = game.steps.map(({ dealt, move }) => stepOf(dealt, move));
      store.addLine(game, line);
      if (unknown.includes(game)) {
        store.save({ ...game, line, place: line.length - 1 });
        store.note(game, { used: order + 1 }); // no dates were kept, but the order was
      }
    }
  }
  if (tabList.length) tabShelf.set(ON_TABLE, dealOf(tabList.at(-1)));
  if (browserShelf.isSaved()) {
    browserShelf.remove(KEY);
    tabShelf.remove(KEY);
  }
}
