// What surrounds the panes: the header, the theme, the banner and the dialog.

import { byId, el, folderName, reconcile } from "./dom.js";
import { onChange, state, update } from "./state.js";

const root = document.documentElement;

/** On a narrow screen, one pane shows at a time. */
export function showPane(name) {
  document.body.dataset.pane = name;
  for (const button of byId("panes").children) button.ariaPressed = button.dataset.pane === name;
}

for (const button of byId("panes").children)
  button.addEventListener("click", () => showPane(button.dataset.pane));

root.dataset.theme = localStorage.getItem("theme") ?? "";
byId("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
});

byId("skip").addEventListener("click", () => {
  showPane("chat");
  byId("message").focus();
});
byId("close-dialog").addEventListener("click", () => byId("dialog").close());

onChange(() => {
  const workspace = state.session?.workspace ?? state.setup?.workspace ?? "";
  byId("project").title = workspace;
  byId("project").textContent = byId("welcome-project").textContent = folderName(workspace);
  document.title = [state.live?.approval && "Approval needed", folderName(workspace), "Handrail"]
    .filter(Boolean)
    .join(" · ");

  const offline =
    state.offline && "The connection is lost. Trying again; if `handrail web` has ended, start it anew.";
  const lasting = state.lockedOut || offline;
  const text = lasting || state.problem;
  const dismiss = () => !lasting && el("button", { onclick: () => update({ problem: null }) }, "Dismiss");
  reconcile(byId("banner"), [text && [text, () => el("p.banner.bad", el("span", text), dismiss())]]);
});
