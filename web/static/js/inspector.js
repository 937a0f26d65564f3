// What went into a node and what came out.

import { answeredCard } from "./approval.js";
import { byId, describeUsage, el, fold, reconcile } from "./dom.js";
import { json } from "./markdown.js";
import { ended, stopped } from "./progress.js";
import { pointedTurn, recordOf, shownTurn } from "./record.js";
import { onChange, state } from "./state.js";
import { toolCall, verdict } from "./turn.js";

onChange(() => {
  const before = byId("inspector").firstElementChild;
  if (reconcile(byId("inspector"), parts())[0] === before) return;
  byId("inspector").scrollTop = 0;
  // Calls extend one transcript, so a prompt's news is at its end.
  for (const messages of byId("inspector").querySelectorAll(".messages")) messages.scrollTop = messages.scrollHeight;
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
  const isRunning = state.live || pointedTurn().status === "running";
  const reason = record.edges[step.position + 1]?.label;
  const unfinished = isRunning ? "Still running." : "The turn was cut off here.";
  const changed = Object.keys(step.changed);
  return el(
    "div.visit",
    el("h2", `${step.position + 1}. ${step.node}`, next && el("span.muted", ` → ${next}`, reason && ` (${reason})`)),
    el(
      "p.muted",
      next ? describeUsage(step.usage) : unfinished,
      step.model_calls.length && ` · ${step.model}`,
    ),
    step.model_calls.map(({ request, reply, failure }) => [
      prompt(request),
      el("h3.label", "Reply"),
      el("pre.reply", { tabindex: 0 }, reply ? reply.text : `No reply (${failure}).`),
    ]),
    step.started && toolCall(isRunning && !next ? step.started : stopped(step.started)),
    step.approval && answeredCard(step.approval),
    step.calls.map(({ call, result }) => toolCall(ended(call, result))),
    step.reviews.map(verdict),
    el("h3.label", "State"),
    fold(".call", "The message", () =>
      el("pre", [record.message.question, record.message.piped].join("\n\n").trim()),
    ),
    fold(".call", "The state before", () => json(before)),
    changed.length
      ? fold(".call", `Changed ${changed.join(", ")}`, () => json(step.changed))
      : el("p.muted", "No change to the state."),
  );
}

function prompt({ purpose, messages }) {
  const parts = messages.map(({ role, content }) => [el("span.label", role), el("pre", content)]);
  return el(
    "details.call.prompt",
    { open: "" },
    el("summary", `The prompt (${purpose})`),
    el("div.messages", { tabindex: 0 }, parts),
  );
}
