// Each arrow has its two events, its number of documents, and the elements that hold its passages.
const arrows = new Map();
const addArrow = (x, y, count, evidence) => arrows.has(`${x}\n${y}`) || arrows.set(`${x}\n${y}`, { x, y, count, evidence });
for (const { item, forms } of rules) {
  addArrow(...forms[0], item.querySelector(".number").textContent, () => all("details > :not(summary)", item));
}
for (const link of all(".script .link")) {
  const arrow = { ...link.dataset, evidence: () => [link.nextElementSibling.content] };
  link.addEventListener("click", () => showPassages(arrow));
  addArrow(arrow.x, arrow.y, "script", arrow.evidence);
}
const degrees = new Map();
for (const { x, y } of arrows.values()) for (const event of [x, y]) degrees.set(event, (degrees.get(event) ?? 0) + 1);
const events = [...degrees.keys()].sort((a, b) => degrees.get(b) - degrees.get(a));
const MOST_NEIGHBOURS = 10;

function make(tag, className, text, onClick) {
  const element = Object.assign(document.createElement(tag), { className, textContent: text });
  if (onClick) element.addEventListener("click", onClick);
  return element;
}

function showPassages({ x, y, evidence }) {
  $("passages-title").textContent = `${x} → ${y}`;
  $("passages").lastElementChild.replaceChildren(...evidence().map((node) => node.cloneNode(true)));
  $("passages").showModal();
}

function centreOn(event) {
  $("centre").textContent = event;
  for (const [list, own, other] of [["before", "y", "x"], ["after", "x", "y"]]) {
    const found = [...arrows.values()].filter((arrow) => arrow[own] === event).slice(0, MOST_NEIGHBOURS);
    const items = found.map((arrow) => {
      const link = make("button", "link", `${arrow.count} →`, () => showPassages(arrow));
      link.ariaLabel = `Passages for ${arrow.x}, then ${arrow.y}`;
      const parts = [make("button", "event", arrow[other], () => choose(arrow[other])), link];
      const item = make("li", "", "");
      item.append(...(list === "before" ? parts : parts.reverse()));
      return item;
    });
    $(list).replaceChildren(...(items.length ? items : [make("li", "facts", `No rule leads ${list === "before" ? "here" : "on"}.`)]));
  }
  drawLines();
}

function choose(event) {
  centreOn(event);
  $("graph").scrollIntoView({ block: "nearest" });
  $("centre").focus();
}

function drawLines() {
  const canvas = $("graph").firstElementChild;
  const [frame, centre] = [$("graph"), $("centre")].map((element) => element.getBoundingClientRect());
  const point = (box, side) => [box[side] - frame.left, (box.top + box.bottom) / 2 - frame.top];
  const lines = all("#graph .link").map((link) => {
    const sides = link.closest("#before") ? ["right", "left"] : ["left", "right"];
    const [[x1, y1], [x2, y2]] = [point(link.getBoundingClientRect(), sides[0]), point(centre, sides[1])];
    const path = document.createElementNS(canvas.namespaceURI, "path");
    path.setAttribute("d", `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`);
    return path;
  });
  canvas.replaceChildren(...lines);
}

function offerEvents() {
  const found = events.filter((event) => holds(wordsOf(event), $("find").value)).slice(0, 8);
  const buttons = found.map((event) => make("button", "event", event, () => choose(event)));
  $("found").replaceChildren(...(found.length ? buttons : ["No rule or script on this page has such an event."]));
  if (found.length) centreOn(found[0]);
}

if (events.length) {
  $("explore").hidden = false;
  for (const button of all(".script .event")) button.addEventListener("click", () => choose(button.textContent));
  $("find").addEventListener("input", offerEvents);
  addEventListener("resize", drawLines);
  offerEvents();
  centreOn(document.querySelector(".script .seed")?.textContent ?? events[0]);
}
