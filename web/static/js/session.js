// Loading the open session, starting a turn in it, and watching that turn.

import { Refusal, get, patiently, post } from "./api.js";
import { applyEvent, emptyTurn } from "./progress.js";
import { NO_SESSION, announce, reporting, state, update } from "./state.js";

const TRIES_TO_SEND = 3;
// Aborted when another session is opened, which ends everything that was under way for this one.
let visit = new AbortController();
let lastLoad = 0;

export const linkTo = (id) => `#${new URLSearchParams({ session: id })}`;

export async function open(id, changes = {}) {
  visit.abort();
  visit = new AbortController();
  update({ ...NO_SESSION, id, ...changes });
  if (id) await patiently(load);
}

/** Open another session, or with null a new one, and say why. */
export function moveTo(id, notice) {
  history.pushState(null, "", id ? linkTo(id) : location.pathname);
  return open(id, { notice });
}

/** Pick up what another tab or a terminal has added. */
export async function refresh() {
  if (state.session && !state.live && !state.gone) await load();
}

async function load(changes = {}) {
  const number = ++lastLoad;
  const kept = state.turns.slice(0, -1);
  const data = await get("session", { session: state.id, turn: kept.length + 1 }, visit.signal).catch(
    (error) => {
      if (!(state.session && error instanceof Refusal && error.status === 404)) throw error;
    },
  );
  if (number !== lastLoad) return;
  // The name leads to nothing now, or to another session.
  if (state.session && state.session.key !== data?.session?.key) return followRenaming(changes);
  const last = state.turns.at(-1);
  const loaded = data.turns.map((turn) => (JSON.stringify(turn) === JSON.stringify(last) ? last : turn));
  const { session, unfinished, held_by: heldBy } = data;
  update({ session, turns: [...kept, ...loaded], unfinished, heldBy, ...changes });
  if (data.run && data.run !== state.run) reporting(watch)(data.run, emptyTurn(""));
}

async function followRenaming(changes) {
  const { id, key } = state.session;
  const now = (await get("sessions", {}, visit.signal)).find((session) => session.key === key);
  if (now && now.id !== id) return moveTo(now.id, `Session ${id} is now named ${now.id}.`);
  update({ ...changes, gone: !now });
}

/**
 * Send a message or one of the chat's commands. An order whose `id` the server knows starts nothing new.
 * `onTaken` is called once the server has it for good. Until then, a failure is thrown.
 */
export async function ask({ id = crypto.randomUUID(), question, model }, onTaken = () => {}) {
  const { signal } = visit;
  const order = { id, session: state.id, key: state.session?.key, question, model };
  const live = emptyTurn(question);
  lastLoad++;
  update({ live, cursor: null, node: null, problem: null, notice: null });
  try {
    const { run, session } = await patiently(() => post("ask", order), TRIES_TO_SEND);
    if (signal.aborted) return onTaken();
    history.replaceState(null, "", linkTo(session));
    update({ id: session });
    await watch(run, live, onTaken);
  } catch (error) {
    if (signal.aborted) return;
    // A new session that refused its first message was never stored.
    if (error instanceof Refusal && !order.session) {
      history.replaceState(null, "", location.pathname);
      update({ id: null });
    }
    update({ run: null, live: null });
    throw error;
  }
}

export const stop = () => post("stop", { run: state.run });

export const approve = (number, answer) => post("approve", { run: state.run, number, answer });

async function watch(run, live, onTaken = () => {}) {
  const { signal } = visit;
  update({ run, live, cursor: null });
  try {
    for (let after = 0, finished = false; !finished;) {
      const news = await patiently(() => get("events", { run, after }, signal)).catch((error) => {
        // A server that was started anew does not know the run. The record says how far the turn got.
        if (live.turn && error instanceof Refusal) return { events: [], finished: true };
        throw error;
      });
      after += news.events.length;
      finished = news.finished;
      live = news.events.reduce(applyEvent, live);
      if (live.turn || (finished && !live.refusal)) onTaken();
      if (live.session && live.session !== state.id) return await followFork(live);
      update({ live });
    }
    if (live.refusal) throw new Refusal(live.refusal);
    await patiently(() => load({ run: null, live: null }));
    if (live.turn) announce(`The turn ended: ${state.turns.at(-1)?.status}.`);
  } catch (error) {
    if (!signal.aborted) update({ run: null, live: null });
    throw error;
  }
}

/** Undo and retry leave the session as it is, and go on in a fork without its last turn. */
function followFork({ session, undone }) {
  if (undone) update({ returned: undone });
  return moveTo(session, `Went back one turn. Session ${state.id} still has it, and no file was changed back.`);
}
