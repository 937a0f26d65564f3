// What went into a node and what came out.

import { answeredCard } from "./approval.js";
import { byId, describeUsage, el, fold, reconcile } from "./dom.js";
import { json, markdown } from "./markdown.js";
import { pointedTurn, recordOf, shownTurn } from "./record.js";
import { onChange, state } from "./state.js";
import { toolCall, verdict } from "./turn.js";

let scrolledTo = null;

onChange(() => {
  const [first] = reconcile(byId("inspector"), parts());
  if (!first?.matches(".visit") && state.node) return;
  if (state.node && state.node !== scrolledTo)
    first.firstElementChild.nextElementSibling.scrollIntoView({ block: "nearest" });
  scrolledTo = state.node;
});

function parts() {
  const hint = (text) => [[text, () => el("p.muted", text)]];
  const { node, cursor, live } = state;
  const turn = shownTurn();
  if (!turn) return hint("Ask a question, and watch it go through the graph.");
  if (!node && !cursor) return hint("Choose a node to see what went in and what came out.");
  const record = recordOf(live ?? pointedTurn());
  if (!record) return hint("Loading…");
  const reached = record.steps.slice(0, cursor ? cursor.position + 1 : undefined);
  const steps = node ? reached.filter((step) => step.node === node) : reached.slice(-1);
  if (!steps.length) return hint(`${node ?? "The graph"} has not run in this turn.`);
  return steps.map((step) => [
    [state.id, turn.turn, step.position, step.next, !live].join(),
    () => visit(step, record),
  ]);
}

function visit(step, record) {
  const before = Object.assign(
    {},
    record.state,
    ...record.steps.slice(0, step.position).map((one) => one.changed),
  );
  const next = step.next === "__end__" ? "end" : step.next;
  const unfinished = state.live ? "Still running." : "The turn was cut off here.";
  const changed = Object.keys(step.changed);
  return el(
    "div.visit",
    el("h2", `${step.position + 1}. ${step.node}`, next && el("span.muted", ` → ${next}`)),
    el(
      "p.muted",
      next ? describeUsage(step.usage) : unfinished,
      step.model_calls.length && ` · ${step.model}`,
    ),
    el("h3.label", "In"),
    fold(".call", "The message", () =>
      el("pre", [record.message.question, record.message.piped].join("\n\n").trim()),
    ),
    fold(".call", "The state", () => json(before)),
    step.model_calls.map(({ request }) => prompt(request)),
    step.started && toolCall(step.started),
    el("h3.label", "Out"),
    step.model_calls.map(({ reply, failure }) => el("pre", reply ? reply.text : `No reply (${failure}).`)),
    step.draft !== null && !step.model_calls.length && markdown(step.draft),
    step.approval && answeredCard(step.approval),
    step.calls.map(({ call, result: { ok, output } }) => toolCall({ ...call, ok, output })),
    step.reviews.map(verdict),
    changed.length
      ? fold(".call", `Changed ${changed.join(", ")}`, () => json(step.changed))
      : el("p.muted", "No change to the state."),
  );
}

function prompt({ purpose, messages }) {
  const details = fold(".call.prompt", `The prompt (${purpose})`, () =>
    el(
      "div.messages",
      messages.map(({ role, content }) => [el("span.label", role), el("pre", content)]),
    ),
  );
  details.open = true;
  return details;
}
