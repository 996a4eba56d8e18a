// JSON values in a browser's storage. What the storage refuses is held in memory, and offered again at each write.

/** `storage` is a function that gives the storage, because a browser that keeps nothing throws when asked for it. */
export function openShelf(storage) {
  const unsaved = new Map();

  function orElse(fallback, action) {
    try {
      return action();
    } catch {
      return fallback;
    }
  }

  /** Returns whether everything is now saved. */
  function flush() {
    return orElse(false, () => {
      for (const [key, value] of unsaved) {
        storage().setItem(key, JSON.stringify(value));
        unsaved.delete(key);
      }
      return true;
    });
  }

  return {
    flush,
    isSaved: () => unsaved.size === 0,
    keys: () => [...new Set([...orElse([], () => Object.keys(storage())), ...unsaved.keys()])],
    get: (key) => unsaved.get(key) ?? orElse(null, () => JSON.parse(storage().getItem(key))),
    set(key, value) {
      unsaved.set(key, value);
      return flush();
    },
    remove(key) {
      unsaved.delete(key);
      orElse(null, () => storage().removeItem(key));
    },
  };
}

export const browserShelf = openShelf(() => localStorage);
export const tabShelf = openShelf(() => sessionStorage);
