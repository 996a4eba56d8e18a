// A line is one way in which a game was played, from its opening on. It is a list of steps:
//
//   ["4", "5", "6", "6:LRR", "7", ..., "52", "4:|"]
//
// Each step says how many cards of the pass were dealt after it, and names the move or the reshuffle if it was one.

export const RESHUFFLE = "|";
export const OPENING = 4;

export const stepOf = (dealt, move) => (move ? `${dealt}:${move}` : String(dealt));
export const dealtAt = (step) => Number(step.split(":")[0]);
export const moveAt = (step) => step.split(":")[1];
export const isReshuffle = (step) => moveAt(step) === RESHUFFLE;
export const isRemoval = (step) => moveAt(step) !== undefined && !isReshuffle(step);

export const removalsIn = (line) => line.filter(isRemoval).length;
export const passesIn = (line) => line.filter(isReshuffle).length + 1;
export const beginsWith = (line, start) => start.every((step, place) => line[place] === step);

/** The same, for lines whose steps are joined by spaces. */
export const textBeginsWith = (line, start) => `${line} `.startsWith(`${start} `);

function placesOf(line, isWanted) {
  return [...line.keys()].filter((place) => isWanted(line[place]));
}

/** The place in a line at which a pass begins. The first pass is number 1. */
export function startOfPass(line, pass) {
  return [0, ...placesOf(line, isReshuffle)][pass - 1];
}

/** The place just before a move, which is known by the number of removals that came before it. */
export function beforeRemoval(line, removals) {
  return placesOf(line, isRemoval)[removals] - 1;
}

/** A line carried on by a move, after dealing as many cards as that move needs. */
export function withMove(line, dealt, move) {
  const longer = [...line];
  for (let card = dealtAt(line.at(-1)) + 1; card <= dealt; card++) longer.push(stepOf(card));
  return [...longer, stepOf(dealt, move)];
}

/** A line as the server takes it. */
export function forServer(line) {
  const moves = line.filter(moveAt).map((step) => (isReshuffle(step) ? RESHUFFLE : step));
  return { line: moves.join(" "), dealt: dealtAt(line.at(-1)) };
}

/** Does each step follow from the one before? Whether the moves are legal is for the server to say. */
export function isWellFormed(line) {
  return line[0] === stepOf(OPENING) && line.slice(1).every((step, before) => {
    if (!/^\d\d?(:(RRR|LRR|LLR|LLL|\|))?$/.test(step)) return false;
    return isReshuffle(step) ? dealtAt(step) <= OPENING : dealtAt(step) === dealtAt(line[before]) + (isRemoval(step) ? 0 : 1);
  });
}
