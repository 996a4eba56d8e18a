// Two tabs that share a storage. As in a browser, each works on a copy of it, and hears of the other's writes late.

async (actions) => {
  const { openShelf } = await import("/page/shelf.js");
  const { openStore } = await import("/page/store.js");
  const games = await import("/page/games.js");

  const deals = ["ms:1", "ms:2"].map((deal) => ({ deal, seed: 1, targets: "10,20,30", jokers: false }));
  const disk = {};
  const played = [];
  let isFull = false;

  function newTab() {
    const tab = { writes: [] };
    const write = (change) => {
      change(tab.copy);
      tab.writes.push(change);
    };
    const methods = {
      getItem: (key) => tab.copy[key] ?? null,
      removeItem: (key) => write((storage) => delete storage[key]),
      setItem(key, value) {
        if (isFull) throw new Error("the quota is exceeded");
        write((storage) => (storage[key] = value));
      },
    };
    tab.sync = () => {
      for (const change of tab.writes.splice(0)) change(disk);
      tab.copy = Object.assign(Object.create(methods), disk);
    };
    tab.open = (deal) => (tab.game = tab.store.find(deal) ?? { ...deal, lines: [["4"]], line: ["4"], place: 0 });
    tab.load = () => {
      tab.sync();
      tab.shelf = openShelf(() => tab.copy);
      tab.store = openStore(tab.shelf);
      tab.open(tab.game ?? deals[0]);
    };
    tab.save = (game) => {
      tab.store.save(game);
      tab.game = { ...game, lines: tab.store.find(game).lines };
      played.push([game.deal, games.stepsSoFar(game)]);
    };
    tab.load();
    return tab;
  }

  const tabs = [newTab(), newTab()];
  const does = {
    deal: (tab) => tab.save(games.stepped(tab.game, "5")),
    take: (tab) => tab.save(games.stepped(tab.game, "5:LRR")),
    undo: (tab) => games.canUndo(tab.game) && tab.save(games.undone(tab.game)),
    redo: (tab) => games.canRedo(tab.game) && tab.save(games.redone(tab.game)),
    restart: (tab) => tab.save({ ...tab.game, place: 0 }),
    switch: (tab) => tab.open(deals.find(({ deal }) => deal !== tab.game.deal)),
    sync: (tab) => tab.sync(),
    reload: (tab) => tab.shelf.isSaved() && tab.load(), // otherwise the page is warning against it
    fill: () => (isFull = true),
    free: () => (isFull = false),
  };
  for (const [tab, action] of actions) does[action](tabs[tab]);

  isFull = false;
  for (const tab of tabs) {
    tab.shelf.flush();
    tab.sync();
  }
  return { played, kept: newTab().store.all() };
}
