// All that the page shows is in its address, as in #event?e=X+die&open=next+bury+X. Nothing else holds state.

function whole() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { ...Object.fromEntries(new URLSearchParams(query)), view: view || "overview" };
}

// The view itself, without the evidence that may be open over it.
function here() {
  const { open, around, ...rest } = whole();
  return rest;
}

function address({ view, ...parameters }) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => isShown(value) && value !== ""));
  return `#${view}${query.size ? "?" : ""}${query}`;
}

const opening = (key) => address({ ...here(), open: key });

function go(place) {
  location.hash = address(place);
}

// While one types, only the first letter makes a step for Back.
function typeInto(place) {
  if (here().view === place.view && here().q && !here().e) location.replace(address(place));
  else go(place);
}
