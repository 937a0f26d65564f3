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
});

export function applyEvent(turn, event) {
  return { ...turn, ...EVENTS[event.type]?.(event, turn) };
}

const finishedCalls = (turn) => turn.tool_calls.filter((call) => "ok" in call);

const EVENTS = {
  TurnStarted: ({ turn, question }) => ({ turn, question }),
  Continued: ({ report: { skill, plan, tool_calls, reviews, nodes } }) => ({
    skill,
    plan,
    tool_calls,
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
  ToolFinished: ({ call, ok, output }, turn) => ({
    tool_calls: [...finishedCalls(turn), { ...call, ok, output }],
  }),
  DraftText: ({ text }, turn) => ({ draft: turn.draft + text }),
  Reviewed: ({ review }, turn) => ({
    reviews: [...turn.reviews, review],
    draft: review.verdict === "RETRY" ? "" : turn.draft,
  }),
  Progress: (event) => ({ progress: event.total && event.done >= event.total ? null : event }),
  Notice: ({ text }, turn) => ({ notices: [...turn.notices, text] }),
  ApprovalAsked: ({ number, request }) => ({ approval: { number, request } }),
  ApprovalAnswered: () => ({ approval: null }),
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
    tool_calls: done
      .flatMap((step) => step.calls)
      .map(({ call, result: { ok, output } }) => ({ ...call, ok, output })),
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
