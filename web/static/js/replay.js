// The slider over the session's checkpoints, with verify and fork.

import { post } from "./api.js";
import { byId, count, el, showDialog } from "./dom.js";
import { code } from "./markdown.js";
import { pointedTurn, stopsIn } from "./record.js";
import { moveTo } from "./session.js";
import { onChange, reporting, state, update } from "./state.js";

const slider = byId("slider");

const allStops = () =>
  state.turns.flatMap((report) =>
    Array.from({ length: stopsIn(report) }, (_, position) => ({ turn: report.turn, position })),
  );

export function replayTurn(turn) {
  if (state.live) return;
  update({ cursor: { turn, position: 0 }, node: null });
  slider.focus();
}

/** One past the last checkpoint is the session as it stands. */
const slideTo = (index) => update({ cursor: allStops()[Math.max(index, 0)] ?? null, node: null });

function currentIndex(stops) {
  const { cursor } = state;
  return cursor
    ? stops.findIndex(({ turn, position }) => turn === cursor.turn && position === cursor.position)
    : stops.length;
}

/** A click that takes a while. The button rests meanwhile, so that it is done once. */
function onClick(id, action) {
  const button = byId(id);
  button.addEventListener("click", async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await reporting(action)();
    button.ariaBusy = null;
  });
}

slider.addEventListener("input", () => slideTo(slider.valueAsNumber));
byId("back").addEventListener("click", () => slideTo(currentIndex(allStops()) - 1));
byId("forward").addEventListener("click", () => slideTo(currentIndex(allStops()) + 1));

onClick("fork", async () => {
  const [parent, { turn }] = [state.id, pointedTurn()];
  const { session } = await post("fork", { session: parent, turn });
  await moveTo(session, `This is ${session}, a new fork of ${parent} at turn ${turn}.`);
});

onClick("verify", async () => {
  const { turns, passed_over: passedOver, difference } = await post("verify", { session: state.id });
  if (!difference) {
    const text = `The graph ran again on the recorded results of ${count(turns, "turn")}. Paths and answers match.`;
    const other = `Not verified: ${count(passedOver, "turn")} that another version of the workflow answered.`;
    return showDialog(
      turns ? "Verified" : "Not verified",
      turns && el("p.banner.good", text),
      passedOver && el("p.banner.warn", other),
    );
  }
  const { turn, position, node, summary, diff } = difference;
  update({ cursor: { turn, position: Math.min(position, stopsIn(state.turns[turn - 1]) - 1) }, node: null });
  showDialog(
    `Turn ${turn} differs at ${node}`,
    el("p.banner.bad", `Now ${summary}.`),
    diff && code(diff, "diff"),
  );
});

onChange(() => {
  const { turns, cursor, live } = state;
  byId("replay").hidden = !turns.length;
  if (!turns.length) return;
  const [stops, turn] = [allStops(), pointedTurn()];
  slider.max = stops.length;
  slider.value = currentIndex(stops);
  const place =
    cursor && `Turn ${turn.turn} of ${turns.length} · ${turn.nodes[cursor.position] ?? turn.status}`;
  slider.ariaValueText = byId("position").textContent = place ?? `Replay ${count(turns.length, "turn")}`;
  byId("fork").textContent = `Fork at turn ${turn.turn}`;
  for (const control of byId("replay").querySelectorAll("button, input")) control.disabled = Boolean(live || state.gone);
  if (turn.status === "running") byId("fork").disabled = true;
});
