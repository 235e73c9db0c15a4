// Making elements. A string only ever becomes a text node or an attribute's value, so the corpus's text stays text.

const $ = (id) => document.getElementById(id);

// `name` may have classes, as "p.facts" does. A child that is false, null or undefined is left out.
function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (isShown(value)) element.setAttribute(key, value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

const isShown = (value) => value !== false && value !== null && value !== undefined;
const joined = (items, between) => items.flatMap((item, place) => (place ? [between, item] : [item]));
const facts = (...children) => h("p.facts", ...children);
const notice = (...children) => h("p.notice", ...children);

// Runs of neighbours with the same key.
function runsOf(items, key) {
  const runs = [];
  for (const item of items) {
    if (runs.length && key(runs.at(-1)[0]) === key(item)) runs.at(-1).push(item);
    else runs.push([item]);
  }
  return runs;
}

// A menu that shows a parameter of the address, and changes it. `options` are pairs of a value and its text.
function menu(label, name, chosen, options, others = here()) {
  const change = (event) => go({ ...others, [name]: event.target.value });
  const items = options.map(([value, text]) => h("option", { value, selected: value === chosen && "" }, text));
  return h("label", label, h("select", { id: `choose-${name}`, change }, items));
}

// The first of some items, and a link to more. The parameter `name` of the address says how many.
function paged(items, name, usual) {
  const most = Number(here()[name]) > 0 ? Number(here()[name]) : usual;
  const next = items.length <= 8 * most ? items.length : 4 * most;
  const text = next === items.length ? `Show all ${number(next)}` : `Show ${number(next)} of ${number(items.length)}`;
  const more = items.length > most && h("p.more", h("a", { href: address({ ...here(), [name]: next }) }, text));
  return [items.slice(0, most), more];
}

// To be pasted into a shell, with the run's folder in place of RUN.
function command(...words) {
  const quoted = (word) => (/^[\w=.\-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return h("code.command", ["dcse", words[0], "RUN", ...words.slice(1).map(quoted)].join(" "));
}

function saveButton(name, rows) {
  function cell(value) {
    if (typeof value !== "string") return value ?? "";
    return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`; // or a spreadsheet would run it
  }
  function click() {
    const lines = rows.map((row, place) => [...Object.values(row), place ? null : data.provenance]);
    const text = [[...Object.keys(rows[0]), "provenance"], ...lines].map((line) => `${line.map(cell)}\r\n`).join("");
    const file = new Blob(["\ufeff", text], { type: "text/csv" });
    h("a", { href: URL.createObjectURL(file), download: `${name}.csv` }).click();
  }
  return rows.length > 0 && h("button", { click }, "Save these rows as CSV");
}
