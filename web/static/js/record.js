// The turn that graph and transcript point at, and its recorded steps.

import { get } from "./api.js";
import { draftsIn, turnAt } from "./progress.js";
import { reporting, state, update } from "./state.js";

const MAX_KEPT = 50;
const records = new Map();
let loading = false;

export const loadRecord = (turn) => get("steps", { session: state.id, turn: turn.turn });

/** Undefined until it has arrived. One is fetched at a time, so dragging the slider queues nothing up. */
export function recordOf(turn) {
  const key = [state.id, state.session?.key, turn.turn, turn.nodes.length, turn.status].join();
  if (!records.has(key) && !loading && !state.unreachable && !state.gone && turn.turn) {
    loading = true;
    if (records.size >= MAX_KEPT) records.delete(records.keys().next().value);
    records.set(key, undefined);
    reporting(async () => records.set(key, await loadRecord(turn)))().then(() => {
      if (state.unreachable) records.delete(key);
      loading = false;
      update();
    });
  }
  return records.get(key);
}

/** A turn that did not finish has one more stop, where it says so. */
export const stopsIn = (turn) => turn.nodes.length + (turn.nodes.at(-1) === "finish" ? 0 : 1);

/** The stored turn under the slider. */
export const pointedTurn = () => state.turns[(state.cursor?.turn ?? state.turns.length) - 1];

export function shownTurn() {
  const report = pointedTurn();
  if (state.live || !state.cursor) return state.live ?? report;
  const steps = recordOf(report)?.steps ?? [];
  const { position } = state.cursor;
  return position < stopsIn(report) - 1
    ? turnAt(report, steps, position)
    : { ...report, drafts: draftsIn(steps) };
}
