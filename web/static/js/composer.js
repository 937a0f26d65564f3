// The message box, and the choice of model.

import { get } from "./api.js";
import { byId, el } from "./dom.js";
import { ask, stop } from "./session.js";
import { onChange, reporting, state } from "./state.js";

const message = byId("message");
const model = byId("model");

export const continueTurn = reporting(() => ask(null, model.value || null));

const send = reporting(async (text) => {
  if (state.live || !text.trim()) return;
  setMessage("");
  message.focus();
  try {
    await ask(text, model.value || null);
  } catch (error) {
    if (!message.value) setMessage(text);
    throw error;
  }
  if (model.selectedOptions[0]?.closest(".downloads")) await loadModels();
});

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
  const hadFocus = document.activeElement === byId("stop");
  byId("send").hidden = Boolean(state.live);
  byId("stop").hidden = !state.live;
  byId("stop").disabled = !state.run;
  // The button or the approval that had the focus is gone when the turn ends.
  if (hadFocus && !state.live) message.focus();
});
