// Unpacks the data, and shows what the address says whenever it changes.

const VIEWS = new Map(
  Object.entries({
    overview: overviewView,
    event: eventView,
    rules: rulesView,
    scripts: scriptsView,
    compare: compareView,
    timeline: timelineView,
    method: methodView,
  }),
);
const EVIDENCE = [ruleEvidence, edgeEvidence, eventEvidence, typicalEvidence];
const TITLE = document.title;
const scrolls = new Map(); // by address, for Back
const waiting = [];
let data, shownAt;

// For what needs its elements' sizes.
function whenShown(draw) {
  waiting.push(draw);
}

async function unpack(id) {
  const text = atob($(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Passages are most of the file, and come last in it, so the first view does not wait for them.
const passagesUnpacked = new Promise((done) => addEventListener("load", done)).then(() => unpack("passages"));

// The focus, and the caret, go to the new element of the same id.
function refill(parent, children) {
  const { id, selectionStart, selectionEnd } = document.activeElement;
  parent.replaceChildren(...h("div", [children]).childNodes);
  if (!id || !parent.contains($(id))) return;
  $(id).focus({ preventScroll: true });
  if (isShown(selectionStart)) $(id).setSelectionRange(selectionStart, selectionEnd);
}

function showView(place) {
  const view = VIEWS.has(place.view) ? place.view : "overview";
  const isNew = view !== shownAt?.view || place.e !== shownAt.e;
  if (shownAt) scrolls.set(address(shownAt), scrollY);
  document.body.dataset.view = view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  const typed = view === "event" ? (place.q ?? "") : "";
  if ($("find").value !== typed) $("find").value = typed;
  const top = isNew ? (scrolls.get(address(place)) ?? 0) : scrollY;
  refill($("view"), VIEWS.get(view)(place));
  for (const draw of waiting.splice(0)) draw();
  scrollTo(0, top);
  if (shownAt && document.activeElement === document.body) $("view").focus({ preventScroll: true });
  document.title = [view !== "overview" && $("view").querySelector("h2")?.textContent, TITLE]
    .filter(Boolean)
    .join(" · ");
  shownAt = place;
}

async function show() {
  if (whole().open || here().view === "method") data.passages ??= await passagesUnpacked;
  if (!shownAt || address(here()) !== address(shownAt)) showView(here());
  const { open } = whole();
  const evidence = open && EVIDENCE.map((find) => find(open)).find(Boolean);
  if (!evidence) return $("evidence").close();
  refill($("evidence-title"), evidence.title);
  refill($("evidence-body"), evidence.body);
  if (!$("evidence").open) $("evidence").showModal();
}

function closeEvidence(event) {
  event.preventDefault();
  go(here());
}

unpack("data").then((content) => {
  const byEvent = (rows) => new Map(rows.map((row) => [row.event, row]));
  const forms = new Map(Object.entries(content.language.forms));
  data = { ...content, events: byEvent(content.events), answers: byEvent(content.answers), forms };
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  $("find").addEventListener("input", () => typeInto({ view: "event", q: $("find").value }));
  $("close").addEventListener("click", closeEvidence);
  $("evidence").addEventListener("cancel", closeEvidence);
  $("evidence").addEventListener("click", (event) => event.target === $("evidence") && closeEvidence(event));
  show();
});
