// Loading the open session, starting a turn in it, and watching that turn.

import { get, patiently, post } from "./api.js";
import { applyEvent, emptyTurn } from "./progress.js";
import { NO_SESSION, announce, reporting, state, update } from "./state.js";

// Aborted when another session is opened, which ends everything that was under way for this one.
let visit = new AbortController();
let lastLoad = 0;

export const linkTo = (id) => `#${new URLSearchParams({ session: id })}`;

export async function open(id) {
  visit.abort();
  visit = new AbortController();
  update({ ...NO_SESSION, id });
  if (id) await patiently(load);
}

/** Pick up what another tab or a terminal has added. */
export async function refresh() {
  if (state.session && !state.live) await load();
}

async function load(changes = {}) {
  const number = ++lastLoad;
  const kept = state.turns.slice(0, -1);
  const data = await get("session", { session: state.id, turn: kept.length + 1 }, visit.signal);
  if (number !== lastLoad) return;
  // The name now belongs to another session, after a deletion.
  if (state.session && state.session.key !== data.session?.key) return open(state.id);
  const last = state.turns.at(-1);
  const loaded = data.turns.map((turn) => (JSON.stringify(turn) === JSON.stringify(last) ? last : turn));
  const { session, unfinished, held_by: heldBy } = data;
  update({ session, turns: [...kept, ...loaded], unfinished, heldBy, ...changes });
  if (data.run && data.run !== state.run) reporting(watch)(data.run, emptyTurn(""));
}

/** A null question continues the unfinished turn. Throws when the turn could not begin. */
export async function ask(question, model) {
  const { signal } = visit;
  const order = { id: crypto.randomUUID(), session: state.id, question, model };
  const live = emptyTurn(question ?? "");
  lastLoad++;
  update({ live, cursor: null, node: null, problem: null });
  try {
    const { run, session } = await patiently(() => post("ask", order));
    if (signal.aborted) return;
    history.replaceState(null, "", linkTo(session));
    update({ id: session });
    await watch(run, live);
  } catch (error) {
    if (signal.aborted) return;
    update({ run: null, live: null });
    throw error;
  }
}

export const stop = () => post("stop", { run: state.run });

export const approve = (number, answer) => post("approve", { run: state.run, number, answer });

async function watch(run, live) {
  const { signal } = visit;
  update({ run, live, cursor: null });
  try {
    for (let after = 0, finished = false; !finished;) {
      const news = await patiently(() => get("events", { run, after }, signal));
      after += news.events.length;
      finished = news.finished;
      live = news.events.reduce(applyEvent, live);
      update({ live });
    }
    if (live.refusal) throw new Error(live.refusal);
    await patiently(() => load({ run: null, live: null }));
    announce(`The turn ended: ${state.turns.at(-1)?.status}.`);
  } catch (error) {
    if (!signal.aborted) update({ run: null, live: null });
    throw error;
  }
}
