// What surrounds the panes: the header, the theme, the banner and the dialog.

import { byId, el, folderName, reconcile, withCode } from "./dom.js";
import { onChange, state, update } from "./state.js";

const root = document.documentElement;
const UNREACHABLE = {
  away: "The connection is lost. If `handrail web` has ended, start it and open the address that it prints.",
  "locked out": "This tab has no valid token. Open the address that `handrail web` printed.",
};
const SECONDS_IN_A_YEAR = 31_536_000;

/** On a narrow screen, one pane shows at a time. */
export function showPane(name) {
  document.body.dataset.pane = name;
  // With the chat hidden, the pane that is shown is the page's main part.
  for (const [pane, id] of Object.entries({ sessions: "sessions", graph: "workflow" }))
    byId(id).role = pane === name && !byId("scroller").checkVisibility() ? "main" : "complementary";
  for (const button of byId("panes").children) button.ariaPressed = button.dataset.pane === name;
}

for (const button of byId("panes").children)
  button.addEventListener("click", () => showPane(button.dataset.pane));

// Each start of the server has another port, and only a cookie is shared between ports.
root.dataset.theme = document.cookie.match(/\bhandrail-theme=(light|dark)/)?.[1] ?? "";
byId("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  document.cookie = `handrail-theme=${root.dataset.theme}; max-age=${SECONDS_IN_A_YEAR}; samesite=strict`;
});

byId("skip").addEventListener("click", () => {
  showPane("chat");
  byId("message").focus();
});
byId("close-dialog").addEventListener("click", () => byId("dialog").close());
// A dialog that is not modal does not close by itself.
addEventListener("keydown", ({ key }) => key === "Escape" && byId("dialog").close());
addEventListener("hashchange", () => byId("dialog").close());

// A double click is one action. Its second click might meet the button that took the first one's place.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:not(.repeats)")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

onChange(() => {
  const workspace = state.session?.workspace ?? state.setup?.workspace ?? "";
  byId("project").title = workspace;
  byId("project").textContent = byId("welcome-project").textContent = folderName(workspace);
  document.title = [state.live?.approval && "Approval needed", folderName(workspace), "Handrail"]
    .filter(Boolean)
    .join(" · ");

  const lasting = UNREACHABLE[state.unreachable];
  const text = lasting || state.problem;
  const dismiss = () => !lasting && el("button", { onclick: () => update({ problem: null }) }, "Dismiss");
  reconcile(byId("banner"), [text && [text, () => el("p.banner.bad", el("span", withCode(text)), dismiss())]]);
});
