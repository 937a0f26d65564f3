// One turn of the transcript: finished, running or replayed.

import { approvalCard, answeredCard } from "./approval.js";
import { count, describeUsage, el, fold, reconcile } from "./dom.js";
import { placeButton } from "./file.js";
import { json, markdown } from "./markdown.js";
import { draftsIn } from "./progress.js";
import { loadRecord } from "./record.js";
import { replayTurn } from "./replay.js";

const STATUSES = {
  grounded: ["good", "The stated facts trace to evidence."],
  general: ["info", "From the conversation or the model's own knowledge, not from the project."],
  not_found: ["warn", "Looked, and it is not there."],
  unconfirmed: ["warn", "No draft passed the review."],
  unchecked: ["warn", "The review was off."],
  cancelled: ["warn", ""],
  failed: ["bad", ""],
};
const DOING = {
  detect_skill: "Looking for a skill",
  plan: "Planning",
  select_tool: "Choosing a tool",
  approve: "Waiting for your approval",
  execute: "Running a tool",
  draft: "Drafting",
  review: "Ralph is reviewing",
  finish: "Finishing",
};

export function drawTurn(element, turn, isLive) {
  const rejected = turn.reviews.filter((review) => review.verdict === "RETRY");
  const part = (name, value, build) => value && [`${name} ${JSON.stringify(value)}`, () => build(value)];
  reconcile(element, [
    part("question", turn.question, (text) => el("p.question", text)),
    ...(turn.notices ?? []).map((notice, index) => part(index, notice, (text) => el("p.notice", text))),
    part("plan", turn.plan?.steps.length && [turn.plan, turn.skill], plan),
    ...turn.tool_calls.map((call, index) => [`call ${index} ${call.tool} ${call.ok}`, () => toolCall(call)]),
    part("approval", turn.approval, approvalCard),
    part("answered", turn.answered, answeredCard),
    part("drafts", turn.drafts?.length && turn.drafts, sideBySide),
    isLive &&
      part("rejected", rejected.at(-1), ({ feedback }) =>
        el("p.notice", `Ralph rejected a draft: ${feedback}`),
      ),
    !isLive && !turn.drafts && part("retries", rejected.length, (number) => rejectedDrafts(turn, number)),
    part("draft", turn.draft, (text) => el("div.draft", el("span.label", "Draft"), markdown(text))),
    part("findings", turn.findings?.length && turn.findings, findings),
    part("answer", turn.prose && [turn.prose, turn.status], answer),
    part("sources", turn.sources?.length && turn.sources, sources),
    part("footer", turn.status && [turn.status, turn.usage], () => footer(turn)),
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

export function toolCall({ tool, args, reason, ok, output }) {
  const [tone, mark, word] = ok
    ? ["good", "✓", "done"]
    : ok === false
      ? ["bad", "✗", "failed"]
      : ["info", "…", "running"];
  const values = Object.values(args).map((value) =>
    typeof value === "string" ? value : JSON.stringify(value),
  );
  const summary = [
    el(`span.mark.${tone}`, { role: "img", "aria-label": word }, mark),
    el("code", tool),
    el("span.args", values.join("  ").slice(0, 200)),
  ];
  return fold(".call", summary, () => [
    reason && el("p.muted", reason),
    values.length && json(args),
    output && el("pre", output),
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

export function verdict({ verdict, by, feedback }) {
  const tone = verdict === "OK" ? "good" : "warn";
  return el("p.verdict", el(`span.badge.${tone}`, verdict), ` by the ${by}`, feedback && `: ${feedback}`);
}

function findings(found) {
  const rows = found.map(({ kind, name, detail, path, line }) =>
    el(
      "tr",
      el("th", { scope: "row" }, kind.replaceAll("_", " ")),
      el("td", name && el("code", name), markdown(detail)),
      el("td", path && placeButton(path, line)),
    ),
  );
  const head = el(
    "tr",
    ["Kind", "Finding", "Place"].map((title) => el("th", { scope: "col" }, title)),
  );
  return el("table.findings", el("thead", head), el("tbody", rows));
}

function answer([text, status]) {
  const stopped = status === "failed" || status === "cancelled";
  return stopped ? el(`p.answer.banner.${STATUSES[status][0]}`, text) : el("div.answer", markdown(text));
}

function sources(list) {
  const items = list.map(({ path, line, text }) => el("li", placeButton(path, line), el("code", text)));
  return el("div.sources", el("span.label", "Sources"), el("ul", items));
}

function footer(turn) {
  const [tone, meaning] = STATUSES[turn.status];
  return el(
    "footer",
    el("p", el(`span.badge.status.${tone}`, turn.status.replace("_", " ")), ` ${meaning}`),
    el(
      "p",
      `${describeUsage(turn.usage)} · `,
      el("button.link", { onclick: () => replayTurn(turn.turn) }, "Replay"),
    ),
  );
}

function progress({ label, done, total }) {
  return el("label.progress", label, el("progress", total ? { value: done, max: total } : {}));
}
