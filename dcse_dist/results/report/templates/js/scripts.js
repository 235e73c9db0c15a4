// The view of scripts. dagre says where events and arrows lie.

const seedOf = (script) => script.steps.find((step) => step.is_seed).event;
const scriptLink = (script) =>
  h("a", { href: address({ view: "scripts", seed: seedOf(script) }) }, named(seedOf(script)));
const edgeKey = (edge) => `edge ${edge.x_event} → ${edge.y_event}`;

function edgeEvidence(key) {
  const script = data.scripts.find((one) => one.edges.some((edge) => edgeKey(edge) === key));
  if (!script) return null;
  const lead = `${bothHappen()}, near each other and in any order,`;
  const edge = script.edges.find((one) => edgeKey(one) === key);
  return pairEvidence(edge, lead, command("script", "--examples=10", "--", phraseOf(seedOf(script))));
}

// The graph for dagre. Its nodes and edges hold their elements, which must be in the page to have a size.
function graphOf(script, board) {
  const graph = new dagre.graphlib.Graph({ compound: true });
  graph.setGraph({ nodesep: 14, edgesep: 12, ranksep: 26, marginx: 4, marginy: 6 });
  const sized = (element) => ({
    element: board.appendChild(element),
    width: element.offsetWidth,
    height: element.offsetHeight,
  });
  const steps = runsOf([...script.steps.keys()], (node) => script.steps[node].step);
  const nodeOf = (event) => script.steps.findIndex((step) => step.event === event);
  const rankOf = (node) => steps.findIndex((nodes) => nodes.includes(node));
  script.steps.forEach((step, node) => {
    graph.setNode(node, sized(eventLink(step.event, step.is_seed ? "a.node.seed" : "a.node")));
    if (step.fork === null) return;
    const fork = `fork ${step.fork}`;
    if (!graph.hasNode(fork))
      graph.setNode(fork, { element: board.appendChild(h("div.fork", h("span", "one or the other"))) });
    graph.setParent(node, fork);
  });
  for (const edge of script.edges) {
    const [x, y] = [nodeOf(edge.x_event), nodeOf(edge.y_event)];
    if (rankOf(x) === rankOf(y)) continue;
    const title = `${phraseOf(edge.x_event)}, ${edge.is_ordered ? "then" : "and"} ${phraseOf(edge.y_event)}: ${inUnits(edge.n_happened)}`;
    const link = h(
      `a.edge.${doubtOf(edge)}`,
      { href: opening(edgeKey(edge)), title, "aria-label": title },
      number(edge.n_happened),
    );
    graph.setEdge(x, y, { ...sized(link), edge, labelpos: "c", minlen: rankOf(y) - rankOf(x) });
  }
  // Edges that are not drawn keep each step in one row.
  for (const [rank, nodes] of steps.slice(1).entries()) {
    for (const x of steps[rank]) {
      for (const y of nodes) {
        if (!graph.hasEdge(x, y) && (x === steps[rank][0] || y === nodes[0])) graph.setEdge(x, y, { weight: 0 });
      }
    }
  }
  return graph;
}

// Rounded at each inner point.
function pathThrough(points) {
  const bends = points.slice(1, -1).map(({ x, y }, place) => {
    const next = points[place + 2];
    return `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
  });
  return `M${points[0].x},${points[0].y} ${bends.join(" ")} L${points.at(-1).x},${points.at(-1).y}`;
}

function drawScript(script, board) {
  const lines = board.appendChild(h("svg"));
  const graph = graphOf(script, board);
  dagre.layout(graph);
  const [nodes, edges] = [graph.nodes().map((one) => graph.node(one)), graph.edges().map((one) => graph.edge(one))];
  for (const { element, x, y, width, height } of [...nodes, ...edges].filter((one) => one.element)) {
    element.style.cssText = `left: ${x - width / 2}px; top: ${y - height / 2}px; width: ${width + 1}px; height: ${height}px`;
  }
  for (const { edge, points } of edges.filter((one) => one.edge)) {
    const [d, click] = [pathThrough(points), () => go({ ...here(), open: edgeKey(edge) })];
    lines.append(
      h(`path.${doubtOf(edge)}.${edge.is_ordered ? "arrow" : "loose"}`, { d }),
      h("path.target", { d, click }),
    );
  }
  const { width, height } = graph.graph();
  const zoom = Math.max(0.65, Math.min(1, Math.min(board.parentNode.clientWidth, 640) / width));
  board.style.cssText = `width: ${width}px; height: ${height}px; zoom: ${zoom}`;
}

function scriptCard(script) {
  const board = h("div.board");
  const stepOf = (event) => script.steps.find((step) => step.event === event).step;
  const level = script.edges.filter((edge) => stepOf(edge.x_event) === stepOf(edge.y_event));
  const rows = level.map((edge) => claimRow(doubtOf(edge), pairOf(edge), inUnits(edge.n_happened), edgeKey(edge)));
  whenShown(() => drawScript(script, board));
  return h("article.script", h("h3", "Around ", scriptLink(script)), h("div.frame", board), h("ul.claims", rows));
}

function scriptKey() {
  return facts(
    `Each arrow has its own test, and the number of ${plural(data.nouns.unit)} that have its two events. `,
    "It allows them any order and a wider gap than a rule does, so its count may be larger. ",
    `Choose it to read ${plural(data.nouns.passage)}. A dashed arrow is `,
    sign("tentative"),
    ". A dotted line, or a place side by side, claims no order.",
  );
}

function scriptsView({ seed }) {
  const scripts = data.scripts.filter((script) => seed === undefined || seedOf(script) === seed);
  const [shown, more] = paged(scripts, "n", 6);
  const intro = `A script is a usual course of things: events that one ${data.nouns.actor} tends to go through.`;
  const none = "No such course stands out here. It takes several events whose links and order are all beyond chance.";
  const options = data.scripts.map((script) => [seedOf(script), phraseOf(seedOf(script))]);
  return [
    h("h2", "Scripts"),
    h("p.intro", intro),
    options.length > 1 &&
      h("div.controls", menu("Around", "seed", seed ?? "", [["", "any event"], ...options], { view: "scripts" })),
    shown.length ? [scriptKey(), h("div.cards", shown.map(scriptCard)), more] : notice(none),
    data.has_actors && facts("For the script around another event: ", command("script", "EVENT")),
  ];
}
