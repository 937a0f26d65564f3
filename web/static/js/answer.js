// An answer with its claims' markers, and its sources.

import { el, textNodes } from "./dom.js";
import { languageOf, placeButton, placeOf, showFile } from "./file.js";
import { code, markdown } from "./markdown.js";

// The server's marks, from core/marks.py: a doubted claim's start and end, and a source's number.
const MARK = /(\ue000|\ue001|\ue002\d+\ue003)/;

export function answer({ prose, sources, turn }) {
  const content = markdown(prose);
  let isDoubted = false;
  const draw = (piece) => {
    if (!MARK.test(piece)) return piece && (isDoubted && piece.trim() ? el("span.doubted", piece) : piece);
    if (piece.length > 1) return marker(Number(piece.slice(1, -1)), sources, turn);
    isDoubted = piece === "\ue000";
    return !isDoubted && [" ", el("span.badge.warn", { title: "The evidence may not show this." }, "doubted")];
  };
  for (const node of textNodes(content))
    node.replaceWith(...node.data.split(MARK).flatMap(draw).filter(Boolean));
  return el("div.answer", content);
}

function marker(number, sources, turn) {
  const source = sources[number - 1];
  const onclick = () => showFile(source, turn, { beside: true, length: linesOf(source).length });
  const label = `[${number}] ${placeOf(source)}`;
  return el("button.link.marker", { onclick, "aria-label": label, title: placeOf(source) }, `[${number}]`);
}

const linesOf = ({ text }) => text.trimEnd().split("\n");

/** `listed` are the positions of those to show. */
export function sources(title, listed, { sources, claims = [], turn }) {
  const isNumbered = claims.some((claim) => claim.sources.length);
  const items = listed.map((index) => {
    const [source, lines] = [sources[index], linesOf(sources[index])];
    return el(
      lines.length > 1 ? "li.long" : "li",
      el("span", isNumbered && el("span.number", `[${index + 1}] `), placeButton(source, turn)),
      code(dedented(lines), languageOf(source.path)),
    );
  });
  return el("div.sources", el("span.label", title), el("ul", items));
}

function dedented(lines) {
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(indent)).join("\n");
}
