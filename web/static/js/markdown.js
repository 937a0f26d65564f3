// Markdown and highlighted code. All HTML passes through DOMPurify.

import hljs from "../vendor/highlight.js";
import MarkdownIt from "../vendor/markdown-it.js";
import "../vendor/purify.js";
import { el, textNodes, unbroken } from "./dom.js";

// Highlighting is slow on text that is far from the named language.
const MAX_HIGHLIGHTED_CHARS = 100_000;
const BOLD = /(?<![\w*/])\*\*(?=[\w`])([^*\n]+)(?<![\s/])\*\*(?![\w*/])/y;
const ALLOWED = {
  ALLOWED_TAGS:
    "a blockquote br code h1 h2 h3 h4 h5 h6 hr li ol p pre span strong table tbody td th thead tr ul".split(
      " ",
    ),
  ALLOWED_ATTR: ["class", "href", "start"],
  ALLOWED_URI_REGEXP: /^https?:\/\//,
  ADD_URI_SAFE_ATTR: ["start"],
  RETURN_DOM_FRAGMENT: true,
};

// As in the terminal, `<div>`, `__init__.py` and `f[i](x)` are text. An address is a link that shows where it leads.
const parser = new MarkdownIt("zero", { breaks: true, linkify: true, maxNesting: 100, highlight });
parser.enable([
  "code",
  "fence",
  "blockquote",
  "hr",
  "list",
  "heading",
  "table",
  "newline",
  "backticks",
  "linkify",
]);
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = (address) => /^https?:\/\//.test(address);
parser.inline.ruler.push("bold", (state, silent) => {
  BOLD.lastIndex = state.pos;
  const [match, end] = [BOLD.exec(state.src), state.posMax];
  if (!match || BOLD.lastIndex > end) return false;
  const after = BOLD.lastIndex;
  if (!silent) {
    state.push("strong_open", "strong", 1);
    [state.pos, state.posMax] = [state.pos + 2, after - 2];
    state.md.inline.tokenize(state);
    state.push("strong_close", "strong", -1);
  }
  [state.pos, state.posMax] = [after, end];
  return true;
});
// A cell's alignment would be an inline style, which the content security policy forbids.
parser.renderer.rules.th_open = () => "<th>";
parser.renderer.rules.td_open = () => "<td>";

export function markdown(text) {
  let content = sanitized(parser.render(text));
  if (
    content.querySelector("table") &&
    letters(content.textContent) < letters(text.replace(/^\s*```.*/gm, ""))
  ) {
    // A table drops the cells that a row has too many of, and a `|` in code makes one.
    content = sanitized(parser.disable("table").render(text));
    parser.enable("table");
  }
  for (const link of content.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noreferrer" });
  for (const node of textNodes(content)) node.replaceWith(...unbroken(node.data));
  // What scrolls must be within the keyboard's reach.
  for (const block of content.querySelectorAll("pre, table")) block.tabIndex = 0;
  return el("div.markdown", content);
}

export function code(text, language) {
  const html = highlight(text, language);
  return el("pre", el("code", html ? sanitized(html) : text));
}

export const json = (value) => code(JSON.stringify(value, null, 2), "json");

function highlight(text, language) {
  const known = hljs.getLanguage(language) && text.length <= MAX_HIGHLIGHTED_CHARS;
  return known ? hljs.highlight(text, { language, ignoreIllegals: true }).value : "";
}

const sanitized = (html) => DOMPurify.sanitize(html, ALLOWED);

const letters = (text) => text.replace(/\P{L}/gu, "").length;
