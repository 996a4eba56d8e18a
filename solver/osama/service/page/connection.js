// Losing the server, and finding it again.

export const PAUSE_WHEN_LOST = 1500;
const PATIENCE = 10_000;

/** What may go better if it is tried again. */
export class Trouble extends Error {}

/** A request that got no answer. If it `wasLoading` something, it changes nothing and is safe to repeat unasked. */
export class Unreachable extends Trouble {
  constructor(wasLoading) {
    super("The server cannot be reached.");
    this.wasLoading = wasLoading;
  }
}

let search = null;

/** Wait until the server answers again. All who wait share one search for it. */
export function serverIsBack() {
  search ??= lookForServer().finally(() => (search = null));
  return search;
}

async function lookForServer() {
  do {
    await pause();
  } while (!(await isServerUp()));
}

async function isServerUp() {
  try {
    const response = await fetch("healthz", { signal: AbortSignal.timeout(PATIENCE) });
    return response.ok;
  } catch {
    return false;
  }
}

const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE_WHEN_LOST));

/** Load something that nobody is waiting on, trying again for as long as the server is in trouble. */
export async function persistently(load) {
  while (true) {
    try {
      return await load();
    } catch (error) {
      if (!(error instanceof Trouble)) throw error;
    }
    await pause();
  }
}
