// The session's turns, up to where the slider stands.

import { command } from "./composer.js";
import { byId, el, reconcile } from "./dom.js";
import { shownTurn } from "./record.js";
import { moveTo } from "./session.js";
import { onChange, state, update } from "./state.js";
import { drawTurn } from "./turn.js";

const NEAR_END_PIXELS = 80;
const scroller = byId("scroller");
const drawn = new WeakMap();
let seen = {};

onChange(() => {
  const { id, turns, live, cursor } = state;
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
  const pointed = shownTurn();
  const number = pointed ? (pointed.turn ?? turns.length + 1) : 0;
  const all = [...turns];
  if (pointed) all[number - 1] = pointed;

  const elements = reconcile(
    byId("transcript"),
    all.map((_, index) => [
      `${id} ${index}`,
      () => el("article.turn", { "aria-label": `Turn ${index + 1}` }),
    ]),
  );
  all.forEach((turn, index) => {
    elements[index].hidden = index >= number;
    if (index >= number || drawn.get(elements[index]) === turn) return;
    drawn.set(elements[index], turn);
    drawTurn(elements[index], turn, turn === live);
  });
  reconcile(byId("ending"), [ending()]);
  byId("welcome").hidden = !state.setup || all.length > 0 || Boolean(id && !state.session);

  const now = { id, number, cursor, running: Boolean(live) };
  const moved = ["id", "cursor"].some((name) => now[name] !== seen[name]) || (now.running && !seen.running);
  if (wasAtEnd || moved || !seen.number) scroller.scrollTop = scroller.scrollHeight;
  seen = now;
});

function ending() {
  const note = (text, label, onclick) => [
    text,
    () => el("p.banner.info", el("span", text), label && el("button", { onclick }, label)),
  ];
  if (state.live) return null;
  if (state.gone)
    return note(`Session ${state.id} was deleted, so it cannot go on.`, "Start a new one", () => moveTo(null));
  if (state.cursor) return note("This is a replay.", "Go to the end", () => update({ cursor: null }));
  if (state.heldBy) return note(`This turn is running in ${state.heldBy}. It appears here as it goes on.`);
  return (
    state.unfinished && note("This turn did not finish. A new message drops it.", "Continue", () => command("/continue"))
  );
}
