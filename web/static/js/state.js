// What the page shows. Every part draws itself from this, at most once a frame.

export const NO_SESSION = {
  id: null,
  session: null,
  turns: [],
  unfinished: false,
  heldBy: null,
  /** The session was deleted while it was open. */
  gone: false,
  /** The id of the run that is being watched, and its turn so far. */
  run: null,
  live: null,
  /** In replay, `{ turn, position }`. Null is the session's end. */
  cursor: null,
  /** The node whose details are shown. */
  node: null,
  problem: null,
  notice: null,
};

export const state = {
  ...NO_SESSION,
  setup: null,
  /** Null, "away" or "locked out". */
  unreachable: null,
  /** A question that undo took back, on its way to the message box. */
  returned: null,
};

const drawers = [];
let due = false;

export const onChange = (draw) => drawers.push(draw);

export function update(changes = {}) {
  Object.assign(state, changes);
  if (due) return;
  due = true;
  requestAnimationFrame(() => {
    due = false;
    for (const draw of drawers) draw();
  });
}

/** Wrap an action so that its failure shows in the banner. */
export const reporting =
  (action) =>
  async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      // A server that cannot be reached has a banner of its own, which goes when it is back.
      if (!["AbortError", "Unreachable"].includes(error.name)) update({ problem: error.message });
    }
  };

export const isEditing = (turn) => Boolean(turn?.nodes.some((node) => state.setup?.editing.includes(node)));

export const announce = (text) => (document.getElementById("announcer").textContent = text);
