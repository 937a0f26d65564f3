// Where the graph's nodes and edges go, in a column that suits a narrow pane.

import { Graph, layout } from "../vendor/dagre.js";

export const [START, END] = ["__start__", "__end__"];
export const LINE_HEIGHT = 12;
const LETTER_WIDTH = 7;
const LONE_EDGE_WIDTH = 20;
const NODE = { width: 116, height: 28 };
const DOT = { width: 12, height: 12 };

/** `edges` are listed in the order of their sources. Each comes back with `points`, and `lines` at `x` and `y`. */
export function layOut(edges, { isCrowded }) {
  const graph = new Graph().setGraph({ ranksep: 26, nodesep: 6, edgesep: 4, marginx: isCrowded ? 24 : 6, marginy: 4 });
  const names = [...new Set([...edges.map(({ source }) => source), END])];
  for (const name of names) graph.setNode(name, { name, ...(name === START || name === END ? DOT : NODE) });
  // An empty lane between neighbours gives each node a row of its own.
  names.slice(1).forEach((name, index) => graph.setEdge(names[index], name, newLane()));
  // Edges between the same two nodes share a lane. Laid out apart, they would cross others.
  for (const edge of edges.map(measured)) {
    const ends = [edge.source, edge.target].sort((one, other) => names.indexOf(one) - names.indexOf(other));
    const lane = graph.edge(...ends) ?? newLane();
    lane.edges.push(edge);
    lane.width += edge.width;
    lane.height = Math.max(lane.height, edge.lines.length * LINE_HEIGHT);
    graph.setEdge(...ends, lane);
  }
  // A crowded graph labels only the edges taken, so a label may lie over its neighbours' lines.
  for (const lane of isCrowded ? graph.edges().map((ends) => graph.edge(ends)) : [])
    if (lane.edges.length === 1) lane.width = lane.edges[0].width = LONE_EDGE_WIDTH;
  layout(graph);
  const routed = graph
    .edges()
    .flatMap((ends) => route(graph.edge(ends), graph.node(ends.v), graph.node(ends.w)));
  return { ...graph.graph(), nodes: names.map((name) => graph.node(name)), edges: routed };
}

const newLane = () => ({ edges: [], width: 0, height: 0, labelpos: "c" });

/** A label is wrapped, and its last line has room for a count. */
function measured(edge) {
  const lines = edge.label.match(/\S.{0,7}(?= |$)|\S+/g) ?? [];
  const letters = Math.max(...lines.map((line) => line.length + 1), (lines.at(-1)?.length ?? 0) + 3);
  return { ...edge, lines, width: letters * LETTER_WIDTH };
}

function route(lane, upper, lower) {
  const bends = lane.points.slice(1, -1);
  const middle = lane.y === undefined ? bends[0] : lane;
  let left = -lane.width / 2;
  return lane.edges.map((edge) => {
    const shift = left + edge.width / 2;
    left += edge.width;
    const inner = bends.map(({ x, y }) => ({ x: x + shift, y }));
    const points = [port(upper, inner[0], 1), ...inner, port(lower, inner.at(-1), -1)];
    return {
      ...edge,
      x: middle.x + shift,
      y: middle.y,
      points: edge.source === upper.name ? points : points.reverse(),
    };
  });
}

/** Where an edge meets a node's bottom (1) or top (-1). The farther it comes from, the nearer the corner. */
function port({ x, y, width, height }, towards, side) {
  const reach = Math.max(width / 2 - 6, 0);
  return { x: x + reach * Math.tanh((towards.x - x) / 90), y: y + (side * height) / 2 };
}
