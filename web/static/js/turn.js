// One turn of the transcript: finished, running or replayed.

import { answer, sources } from "./answer.js";
import { approvalCard, answeredCard } from "./approval.js";
import { count, describeUsage, el, fold, reconcile, withCode } from "./dom.js";
import { attempt, editCard } from "./edit.js";
import { findings } from "./findings.js";
import { json, markdown } from "./markdown.js";
import { draftsIn } from "./progress.js";
import { loadRecord } from "./record.js";
import { replayTurn } from "./replay.js";
import { announce, isEditing, reporting } from "./state.js";

const STATUSES = {
  grounded: ["good", "The stated facts trace to evidence."],
  general: ["info", "From the conversation or the model's own knowledge, not from the project."],
  not_found: ["warn", "Looked, and it is not there."],
  unconfirmed: ["warn", "Not confirmed: check it against the sources."],
  unchecked: ["warn", "The review was off."],
  cancelled: ["warn", ""],
  failed: ["bad", ""],
  running: ["info", ""],
};
// The tone, the mark and the words for how a call stands.
const CALLS = {
  done: ["good", "✓", "done"],
  failed: ["bad", "✗", "failed"],
  running: ["info", "…", "running"],
  not_run: ["plain", "○", "not run"],
  stopped: ["warn", "■", "started, then stopped"],
};
const DOING = {
  detect_skill: "Looking for a skill",
  plan: "Planning",
  select_tool: "Choosing a tool",
  approve: "Waiting for your approval",
  execute: "Running a tool",
  draft: "Drafting",
  review: "Ralph is reviewing",
  reproduce: "Running the check",
  locate: "Looking for the place",
  propose: "Writing an attempt",
  check: "Checking the attempt",
  offer: "Offering the edit",
  apply: "Applying the edit",
  finish: "Finishing",
};

export function drawTurn(element, turn, isLive) {
  const rejected = turn.reviews.filter((review) => review.verdict === "RETRY");
  const hasAnswer = Boolean(STATUSES[turn.status]?.[1]);
  const listed = turn.listed ?? [...turn.sources.keys()];
  const part = (name, value, build) => value && [`${name} ${JSON.stringify(value)}`, () => build(value)];
  reconcile(element, [
    part("question", turn.question, (text) => el("p.question", { tabindex: text.split("\n").length > 8 || text.length > 300 ? 0 : null }, text)),
    ...(turn.notices ?? []).map((notice, index) => part(index, notice, (text) => el("p.notice", withCode(text)))),
    part("plan", turn.plan?.steps.length && [turn.plan, turn.skill], plan),
    ...turn.tool_calls.map((call, index) => [`call ${index} ${call.tool} ${standing(call)}`, () => toolCall(call)]),
    ...(turn.attempts ?? []).map((one) => part("attempt", one, attempt)),
    part("approval", turn.approval, approvalCard),
    part("answered", turn.answered, answeredCard),
    part("drafts", turn.drafts?.length && turn.drafts, sideBySide),
    isLive &&
      part("rejected", rejected.at(-1), ({ feedback }) =>
        el("p.notice", withCode(`Ralph rejected a draft: ${feedback}`)),
      ),
    !isLive && !turn.drafts && part("retries", rejected.length, (number) => rejectedDrafts(turn, number)),
    part("findings", turn.findings.length && turn.findings, (found) => findings(found, turn.turn)),
    part("draft", turn.draft, (text) => el("div.draft", el("span.label", "Draft"), markdown(text))),
    part("answer", hasAnswer && turn.prose, () => answer(turn)),
    part("edit", turn.shown_diff && turn.edit.id, () => editCard(turn)),
    part("stop", ["failed", "cancelled"].includes(turn.status) && turn.answer, () => stop(turn)),
    part("sources", listed.length && [turn.sources, hasAnswer], () =>
      sources(hasAnswer ? "Sources" : "Found so far", listed, turn),
    ),
    part("footer", turn.status && [turn.status, turn.usage], () => footer(turn, hasAnswer)),
    part("progress", turn.progress, progress),
    isLive && part("doing", DOING[turn.nodes.at(-1)] ?? "Starting", (text) => el("p.doing", text)),
  ]);
}

function plan([{ steps }, skill]) {
  const title = el("span.label", skill ? `Plan · skill ${skill}` : "Plan");
  return el(
    "div.plan",
    title,
    el(
      "ol",
      steps.map((step) => el("li", step)),
    ),
  );
}

const standing = ({ ok, unfinished }) => unfinished ?? (ok ? "done" : ok === false ? "failed" : "running");

export function toolCall(call) {
  const { tool, args, reason, output, unfinished } = call;
  const [tone, mark, word] = CALLS[standing(call)];
  const values = Object.values(args).map((value) =>
    typeof value === "string" ? value : JSON.stringify(value),
  );
  const summary = [
    el(`span.mark.${tone}`, unfinished ? { "aria-hidden": "true" } : { role: "img", "aria-label": word }, mark),
    el("code", tool),
    el("span.args", values.join("  ").slice(0, 200)),
    unfinished && el(`span.badge.${tone}`, word),
  ];
  return fold(".call", summary, () => [
    reason && el("p.muted", reason),
    values.length && json(args),
    output && el("pre", { tabindex: 0 }, output),
  ]);
}

function rejectedDrafts(turn, number) {
  const summary = [el("span.mark.warn", "↻"), `Ralph rejected ${count(number, "draft")}`];
  return fold(".call.retries", summary, () =>
    loadRecord(turn).then(
      ({ steps }) => sideBySide(draftsIn(steps)),
      (error) => el("p.notice", error.message),
    ),
  );
}

function sideBySide(drafts) {
  const cards = drafts.map(({ text, reviews }, index) =>
    el("div.card", el("span.label", `Draft ${index + 1}`), markdown(text), reviews.map(verdict)),
  );
  return el("div.drafts", cards);
}

export function verdict({ verdict, by, feedback, chance }) {
  const tone = verdict === "OK" ? "good" : "warn";
  const odds = chance !== undefined && ` (chance ${chance.toFixed(2)})`;
  const said = feedback && withCode(`: ${feedback}`);
  return el("p.verdict", el(`span.badge.${tone}`, verdict), ` by the ${by}`, odds, said);
}

function stop({ status, answer }) {
  return el(`p.answer.banner.${STATUSES[status][0]}`, el("span", withCode(answer)));
}

function footer(turn, hasAnswer) {
  const [tone, meaning] = STATUSES[turn.status];
  // The meanings are about drafts, and an edit has its proof.
  const isEdit = isEditing(turn);
  return el(
    "footer",
    el("p", el(`span.badge.status.${tone}`, turn.status.replace("_", " ")), !isEdit && ` ${meaning}`),
    el(
      "p",
      `${describeUsage(turn.usage)} · `,
      el("button.link", { onclick: () => replayTurn(turn.turn) }, "Replay"),
      hasAnswer && [" · ", copyButton(turn.answer)],
    ),
  );
}

function copyButton(text) {
  const onclick = reporting(async () => {
    await navigator.clipboard.writeText(text);
    announce((button.textContent = "Copied"));
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  const button = el("button.link", { onclick }, "Copy");
  return button;
}

function progress({ label, done, total }) {
  return el("label.progress", label, el("progress", total ? { value: done, max: total } : {}));
}
