// The message box, and the choice of model.

import { Unreachable, get } from "./api.js";
import { byId, el } from "./dom.js";
import { ask, stop } from "./session.js";
import { onChange, reporting, state } from "./state.js";

const message = byId("message");
const model = byId("model");

/** One of the chat's commands, from a button. */
export const command = reporting(async (question) => {
  if (!state.live) await ask({ question, model: model.value || null });
});

let start;
const started = new Promise((resolve) => (start = resolve));

/** Until the first session is open a message waits, since opening it would drop the message's turn from view. */
export const allowSending = () => start();

const send = reporting(async (question) => {
  await started;
  if (state.live || !question.trim()) return;
  // The server may have got it although its reply was lost. Under the same id it does not run twice.
  const id = unsent()?.question === question ? unsent().id : crypto.randomUUID();
  sessionStorage.setItem("unsent", JSON.stringify({ id, question }));
  setMessage("");
  message.focus();
  let isTaken = false;
  try {
    await ask({ id, question, model: model.value || null }, () => {
      if (!isTaken) sessionStorage.removeItem("unsent");
      isTaken = true;
    });
  } catch (error) {
    if (!isTaken) giveBack(question);
    if (!(error instanceof Unreachable)) sessionStorage.removeItem("unsent");
    throw error;
  }
  if (model.selectedOptions[0]?.closest(".downloads")) await loadModels();
});

const unsent = () => JSON.parse(sessionStorage.getItem("unsent"));

/** After a reload, a message that never reached the server is back in the box. */
export async function recoverUnsent() {
  const { id, question } = unsent() ?? {};
  if (!id) return;
  const news = await get("events", { run: id, after: 0 }).catch(() => null);
  if (!news || news.events[0]?.type === "Refused") giveBack(question);
  else if (message.value === question) setMessage("");
  sessionStorage.removeItem("unsent");
}

function giveBack(text) {
  if (!message.value.includes(text)) setMessage([text, message.value].filter(Boolean).join("\n\n"));
}

function setMessage(text) {
  message.value = text;
  sessionStorage.setItem("message", text);
}

export async function loadModels() {
  const found = await get("models");
  const option = (name, about = "") => el("option", { value: name }, name + about);
  const downloads = found.downloads.map(({ name, size, note }) =>
    option(name, ` (download ${size}, ${note})`),
  );
  model.replaceChildren(
    el("option", { value: "" }, found.default ?? "Choose a model"),
    ...found.installed.filter((name) => name !== found.default).map((name) => option(name)),
    ...(downloads.length
      ? [el("optgroup.downloads", { label: "Downloaded with the next message" }, downloads)]
      : []),
  );
  const chosen = sessionStorage.getItem("model");
  model.value = found.installed.includes(chosen) && chosen !== found.default ? chosen : "";
}

message.value = sessionStorage.getItem("message") ?? "";
message.addEventListener("input", () => sessionStorage.setItem("message", message.value));
message.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  send(message.value);
});
byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  send(message.value);
});
model.addEventListener("change", () => sessionStorage.setItem("model", model.value));
byId("stop").addEventListener("click", reporting(stop));
for (const example of byId("examples").children)
  example.addEventListener("click", () => send(example.textContent));

onChange(() => {
  if (state.returned) giveBack(state.returned);
  state.returned = null;
  const hadFocus = document.activeElement === byId("stop");
  byId("send").hidden = Boolean(state.live);
  byId("stop").hidden = !state.live;
  byId("stop").disabled = !state.run;
  // The button that had the focus is gone when the turn ends.
  if (hadFocus && !state.live) message.focus();
});
