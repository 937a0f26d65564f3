// A turn that is not over, in the shape of a turn's report: from live events, or from recorded steps.

export const emptyTurn = (question) => ({
  question,
  skill: null,
  plan: null,
  tool_calls: [],
  reviews: [],
  nodes: [],
  draft: "",
  notices: [],
  findings: [],
  sources: [],
});

export function applyEvent(turn, event) {
  return { ...turn, ...EVENTS[event.type]?.(event, turn) };
}

/** A call as a report has it. */
export const ended = (call, { ok, output, ran }) => ({
  ...call,
  ok,
  output,
  ...(ran === false && { unfinished: "not_run" }),
});

export const stopped = (call) => ({ ...call, ok: false, unfinished: "stopped" });

const finishedCalls = (turn) => turn.tool_calls.filter((call) => "ok" in call);

const EVENTS = {
  TurnStarted: ({ session, turn, question }) => ({ session, turn, question }),
  Continued: ({ report: { skill, plan, tool_calls, reviews, nodes, findings, sources } }) => ({
    skill,
    plan,
    // The turn runs again, but a call that it had started does not.
    tool_calls: tool_calls.map((call) => (call.unfinished === "running" ? stopped(call) : call)),
    findings,
    sources,
    reviews,
    nodes,
  }),
  NodeStarted: ({ node }, turn) => ({
    nodes: [...turn.nodes, node],
    tool_calls: finishedCalls(turn),
    draft: node === "draft" ? "" : turn.draft,
    progress: null,
  }),
  Planned: ({ plan, skill }) => ({ plan, skill }),
  ToolStarted: ({ call }, turn) => ({ tool_calls: [...finishedCalls(turn), call] }),
  ToolFinished: ({ call, ...result }, turn) => ({ tool_calls: [...finishedCalls(turn), ended(call, result)] }),
  Found: ({ findings, sources }, turn) => ({
    findings: [...new Map([...turn.findings, ...findings].map((one) => [JSON.stringify(one), one])).values()],
    sources: [...turn.sources, ...sources].slice(0, 1),
  }),
  DraftText: ({ text }, turn) => ({ draft: turn.draft + text }),
  Reviewed: ({ review }, turn) => ({
    reviews: [...turn.reviews, review],
    draft: review.verdict === "RETRY" ? "" : turn.draft,
  }),
  Attempted: (event, turn) => ({ attempts: [...(turn.attempts ?? []), event] }),
  Progress: (event) => ({ progress: event.total && event.done >= event.total ? null : event }),
  Notice: ({ text }, turn) => ({ notices: [...turn.notices, text] }),
  ApprovalAsked: ({ number, request }) => ({ approval: { number, request } }),
  ApprovalAnswered: () => ({ approval: null }),
  Undone: ({ session, question }) => ({ session, undone: question }),
  Refused: ({ text }) => ({ refusal: text }),
};

/** The turn as it stood once the node at `position` had run. */
export function turnAt(report, steps, position) {
  const done = steps.slice(0, position + 1);
  const latest = (name) => done.findLast((step) => name in step.changed)?.changed[name] ?? null;
  return {
    ...emptyTurn(report.question),
    turn: report.turn,
    nodes: report.nodes.slice(0, position + 1),
    skill: latest("skill"),
    plan: latest("plan"),
    tool_calls: done.flatMap(({ started, calls }) => [
      ...(started ? [stopped(started)] : []),
      ...calls.map(({ call, result }) => ended(call, result)),
    ]),
    drafts: draftsIn(done),
    answered: done.at(-1)?.approval,
  };
}

/** Each draft with the verdicts that it got. */
export function draftsIn(steps) {
  const drafts = [];
  for (const step of steps) {
    if (step.draft !== null) drafts.push({ text: step.draft, reviews: [] });
    drafts.at(-1)?.reviews.push(...step.reviews);
  }
  return drafts;
}
