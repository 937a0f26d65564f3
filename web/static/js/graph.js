// The compiled graph, with the path of the turn that is shown.

import { byId, svg } from "./dom.js";
import { END, LINE_HEIGHT, START, layOut } from "./graph-layout.js";
import { pointedTurn, recordOf, shownTurn } from "./record.js";
import { isEditing, onChange, state, update } from "./state.js";

const nodes = new Map();
const edges = [];
let centred = null;
let drawn = null;

/** The whole graph is too much for a narrow pane, so it shows the half that answers or the half that edits. */
function half(showsEditing) {
  const { edges: all, editing } = state.setup;
  const edits = ({ source, target }) => editing.includes(source) || editing.includes(target);
  if (!showsEditing) return all.filter((edge) => !edits(edge));
  const opens = ({ target }) => ["detect_skill", "plan", END].includes(target);
  return all.filter((edge) => edits(edge) || opens(edge));
}

function drawGraph(showsEditing) {
  const graph = layOut(half(showsEditing), { isCrowded: showsEditing });
  byId("graph").classList.toggle("crowded", showsEditing);
  nodes.clear();
  edges.length = 0;
  byId("graph").setAttribute("viewBox", `0 0 ${graph.width} ${graph.height}`);
  const markers = svg("defs", ["idle", "taken"].map(arrowHead));
  byId("graph").replaceChildren(markers, ...graph.edges.map(drawEdge), ...graph.nodes.map(drawNode));
}

function arrowHead(id) {
  const size = { markerWidth: 7, markerHeight: 7, markerUnits: "userSpaceOnUse" };
  return svg(
    "marker",
    { id, ...size, refX: 6, refY: 3.5, orient: "auto" },
    svg("path", { d: "M0 0L7 3.5L0 7z" }),
  );
}

function drawEdge({ source, target, label, points, lines, x, y }) {
  const spans = lines.map((line, row) =>
    svg("tspan", { x, y: y + (row - (lines.length - 1) / 2) * LINE_HEIGHT }, line),
  );
  const times = svg("tspan.times");
  const path = svg("path", { d: curve(points) });
  const element = svg(
    "g.edge",
    { "data-edge": `${source} ${target}` },
    path,
    svg("text", { x, y }, spans, times),
  );
  edges.push({ pair: `${source} ${target}`, label, element, times });
  return element;
}

/** Through every point, and upright at each. */
function curve([first, ...rest]) {
  const bends = rest.map((to, index) => {
    const from = rest[index - 1] ?? first;
    const halfway = (from.y + to.y) / 2;
    return `C${from.x} ${halfway} ${to.x} ${halfway} ${to.x} ${to.y}`;
  });
  return `M${first.x} ${first.y}${bends.join("")}`;
}

function drawNode({ name, x, y, width, height }) {
  if (name === START || name === END) return svg("circle.terminal", { cx: x, cy: y, r: width / 2 });
  const choose = () => update({ node: state.node === name ? null : name });
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose();
  };
  const times = svg("tspan.times", { dx: 5 });
  const element = svg(
    "g.node",
    { "data-node": name, role: "button", tabindex: 0, onclick: choose, onkeydown },
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 8 }),
    svg("text", { x, y }, name, times),
  );
  nodes.set(name, { element, times });
  return element;
}

onChange(() => {
  if (!state.setup) return;
  const turn = shownTurn();
  // In replay, the half is that of the whole turn.
  const showsEditing = isEditing(state.live ?? (turn && pointedTurn()));
  if (drawn !== showsEditing) drawGraph((drawn = showsEditing));
  const visited = turn?.nodes ?? [];
  const path = [START, ...visited, ...(turn?.status && visited.at(-1) === "finish" ? [END] : [])];
  const taken = path.slice(1).map((target, index) => `${path[index]} ${target}`);
  const record = turn && recordOf(state.live ?? pointedTurn());
  const caps = (!state.live && record?.caps) || state.setup?.caps;
  const current = state.live || state.cursor ? visited.at(-1) : null;
  for (const [name, { element, times }] of nodes) {
    const visits = visited.filter((node) => node === name).length;
    element.classList.toggle("taken", visits > 0);
    element.classList.toggle("current", name === current);
    element.setAttribute("aria-pressed", name === state.node);
    times.textContent = caps[name] != null ? `${visits}/${caps[name]}` : visits > 1 ? `×${visits}` : "";
  }
  for (const { pair, label, element, times } of edges) {
    // Where several edges join two nodes, only the record knows which one was taken.
    const isOnly = edges.every((edge) => edge.pair !== pair || edge.label === label);
    const uses = taken.filter((edge, at) => edge === pair && (isOnly || record?.edges[at]?.label === label)).length;
    element.classList.toggle("taken", uses > 0);
    times.textContent = uses > 1 ? ` ×${uses}` : "";
  }
  // While a node's details are shown, the graph has a small window, which follows that node.
  const focus = state.node ?? (state.cursor && current);
  byId("workflow").classList.toggle("inspecting", Boolean(state.node || state.cursor));
  if (focus !== centred) nodes.get(focus)?.element.scrollIntoView({ block: "center" });
  centred = focus;
});
