// An edit's attempts, and its diff with Apply, Discard and Undo. The journal alone knows what is applied.

import { get, post } from "./api.js";
import { el, withCode } from "./dom.js";
import { code } from "./markdown.js";
import { announce, state } from "./state.js";

const TONES = { proved: "good", passes: "good", failed: "bad", unchecked: "warn" };
const STATES = { kept: "Not applied", discarded: "Discarded", applied: "Applied", undone: "Undone" };
const ACTIONS = {
  kept: { apply: "Apply", discard: "Discard" },
  discarded: { apply: "Apply" },
  undone: { apply: "Apply" },
  applied: { undo: "Undo edit" },
};
// The second half of a double click must not press the button that takes this one's place.
const MILLISECONDS_BEFORE_ACTION = 400;

export function attempt({ number, place, ok, outcome }) {
  const mark = el(`span.mark.${ok ? "good" : "bad"}`, { "aria-hidden": "true" }, ok ? "✓" : "✗");
  return el("p.attempt", mark, ` Attempt ${number}, `, el("code", place), ": ", withCode(outcome));
}

export function editCard({ edit, shown_diff: diff, proof_means: meaning }) {
  const [session, controls] = [state.id, el("div.row", { tabindex: -1 })];
  const lines = code(diff, "diff");
  lines.tabIndex = 0;
  const draw = ({ state: standing }, problem = "") => {
    const buttons = Object.entries(ACTIONS[standing] ?? {}).map(([action, label]) =>
      el("button", { disabled: "", onclick: () => act(action, standing) }, label),
    );
    controls.replaceChildren(
      ...buttons,
      ...(standing ? [el("span.standing", STATES[standing])] : []),
      ...(problem ? [el("p.notice", { role: "alert" }, withCode(problem))] : []),
    );
    setTimeout(() => buttons.forEach((button) => (button.disabled = false)), MILLISECONDS_BEFORE_ACTION);
  };
  const refresh = (problem, known) =>
    get("edit", { session, edit: edit.id }).then(
      (entry) => draw(entry, problem),
      (error) => draw({ state: known }, error.message),
    );
  const act = async (action, standing) => {
    controls.focus();
    for (const button of controls.querySelectorAll("button")) button.disabled = true;
    try {
      const entry = await post("edit", { session, edit: edit.id, action });
      announce(STATES[entry.state]);
      draw(entry);
    } catch (error) {
      await refresh(error.message, standing);
    }
  };
  refresh();
  return el(
    "div.edit",
    { role: "group", "aria-label": `Edit ${edit.id}` },
    el("p", el(`span.badge.${TONES[edit.proof]}`, edit.proof), ` ${meaning}`),
    lines,
    controls,
  );
}
