// Counts, doubt and events, in words.

const FIRM = { q: 0.01, count: 10 };
const SIGNS = {
  firm: ["firm", `Far beyond chance, and in ${FIRM.count} or more {units}.`],
  tentative: [
    "tentative",
    `Beyond chance, but narrowly, or in fewer than ${FIRM.count} {units}. Read before you cite.`,
  ],
  background: [
    "borne out",
    "Known from a large corpus, and more frequent here than chance. This corpus alone would not show it.",
  ],
  counted: ["not tested", "A plain count. It may be chance."],
  lacks: ["lacking here", "A large corpus has it, and this one clearly does not."],
  reverses: ["reversed here", "A large corpus has it in this order, and this one in the other."],
};

const number = (value) => value.toLocaleString("en");
const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 2 });
const percent = (share) => (share > 0 && share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`);
const plural = (noun) => noun.replace(/([^aeiou])y$/, "$1ie") + "s";
const counted = (count, noun) => `${number(count)} ${count === 1 ? noun : plural(noun)}`;
const units = (count) => counted(count, data.nouns.unit);
const inUnits = (count) => `in ${number(count)} of ${units(data.n_units)}`;
const isOfLog = () => data.nouns.actor === data.nouns.document;
const bothHappen = () => (data.has_actors && !isOfLog() ? "One actor goes through both" : "Both occur");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const flukes = (q) => (q < 0.001 ? "fewer than 1 in 1,000" : `about 1 in ${rounded(1 / q)}`);

function duration(seconds) {
  const lengths = [
    ["day", 86400],
    ["hour", 3600],
    ["minute", 60],
    ["second", 1],
  ];
  const [noun, length] = lengths.find(([, length]) => seconds >= 2 * length) ?? lengths.at(-1);
  return counted(Math.round(seconds / length), noun);
}

// Of a rule, or of an edge of a script.
function doubtOf(claim) {
  if (claim.standing && claim.standing !== "attested") return claim.standing;
  const q = Math.max(claim.q_value, claim.is_ordered ? (claim.order_q ?? 0) : 0);
  return q <= FIRM.q && claim.n_happened >= FIRM.count ? "firm" : "tentative";
}

const meaningOf = (doubt) => SIGNS[doubt][1].replace("{units}", plural(data.nouns.unit));
const sign = (doubt) => h(`span.sign.${doubt}`, { title: meaningOf(doubt) }, SIGNS[doubt][0]);
const legend = (doubts) =>
  h(
    "dl.signs",
    [...new Set(doubts)].map((one) => [h("dt", sign(one)), h("dd", meaningOf(one))]),
  );

const phraseOf = (event) => data.events.get(event)?.phrase ?? event;
const named = (event) => h("bdi", phraseOf(event));
const eventLink = (event, name = "a") => h(name, { href: address({ view: "event", e: event }) }, named(event));

function pairOf(claim, shown = named) {
  return [shown(claim.x_event), h("span.joint", claim.is_ordered ? " → " : " & "), shown(claim.y_event)];
}

function question(text, ...options) {
  return command("query", ...options, ...(text.startsWith("-") ? ["--", text] : [text]));
}
