// The question whether a call with a side effect may run.

import { byId, el } from "./dom.js";
import { approve } from "./session.js";
import { announce, reporting } from "./state.js";
import { showPane } from "./frame.js";

const ANSWERS = {
  once: "Run once",
  session: "Allow for this session",
  sandbox: "Run in a sandbox",
  no: "Decline",
};
// The second half of a double click must not answer the question that takes this one's place.
const MILLISECONDS_BEFORE_ANSWER = 400;

export function approvalCard({ number, request }) {
  const buttons = Object.entries(ANSWERS)
    .filter(([answer]) => answer !== "sandbox" || request.can_sandbox)
    .map(([answer, label]) =>
      el("button", { disabled: "", onclick: reporting(() => give(answer)) }, label),
    );
  const enable = (isEnabled) => buttons.forEach((button) => (button.disabled = !isEnabled));
  const give = async (answer) => {
    // The card is about to go, and the focus with it.
    byId("message").focus();
    enable(false);
    await approve(number, answer).catch((error) => {
      enable(true);
      throw error;
    });
  };
  const title = request.tool === "run_command" ? "Run this command?" : "Make this call?";
  const element = card(title, request, el("div.row", buttons));
  announce(`${title} ${request.action}`);
  showPane("chat");
  setTimeout(() => {
    enable(true);
    element.scrollIntoView({ block: "nearest" });
    // The card takes the focus and not a button, so that a stray Enter approves nothing.
    if (!document.activeElement.value) element.focus();
  }, MILLISECONDS_BEFORE_ANSWER);
  return element;
}

export const answeredCard = ({ request, answer }) => card(`Answered: ${ANSWERS[answer]}`, request);

function card(title, { action, details }, buttons) {
  const attributes = { role: "group", "aria-label": title, tabindex: -1 };
  const lines = details.map((detail) => el("p", detail));
  return el("div.approval", attributes, el("strong", title), el("pre", action), lines, buttons);
}
