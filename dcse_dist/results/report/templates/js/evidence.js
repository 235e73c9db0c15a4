// The panel that a claim opens: its counts in words, and its passages.

const marked = (parts) => parts.map((part, place) => (place % 2 ? h("mark", part) : part));

function quotation(id, canWiden = true) {
  const { document: name, parts, note, context } = data.passages[id];
  const isWide = whole().around === String(id) && context.length > 0;
  const href = address({ ...whole(), around: !isWide && id });
  const toggle = (event) => {
    event.preventDefault();
    location.replace(href);
  };
  const text = isWide ? "Hide what surrounds it" : `Show the surrounding ${data.nouns.text}`;
  return h(
    "figure.passage",
    h("blockquote", marked(isWide ? context : parts)),
    h(
      "figcaption",
      h("cite", h("bdi", name)),
      note && h("span.caveat", `Here ${note}.`),
      canWiden && context.length > 0 && h("a", { href, id: `around-${id}`, click: toggle }, text),
    ),
  );
}

// `more` is the command that gives further passages.
function passagesOf(claim, more) {
  const held = claim.passages.filter((id) => data.passages[id]);
  const noun = data.nouns.passage;
  const none = claim.passages.length ? "The page had no room for them." : "There are none to show.";
  return [
    h("h3", capital(plural(noun))),
    held.length ? held.map((id) => quotation(id)) : h("p", none),
    facts(`For more ${plural(noun)}: `, more),
  ];
}

function orderOf(claim) {
  const votes = `${number(claim.n_in_order)} for this order and ${number(claim.n_against)} for the other`;
  const verdict = claim.is_ordered ? "This order clearly leads" : "Neither order clearly leads";
  if (claim.is_ordered && claim.kind !== "sequence")
    return `Of the ${plural(data.nouns.unit)} here, there are ${votes}.`;
  return `${verdict}: of the ${plural(data.nouns.unit)} that show one, there are ${votes}.`;
}

// Of a rule, or of an edge of a script. `lead` says what was counted.
function pairEvidence(claim, lead, more) {
  const doubt = doubtOf(claim);
  const q = claim.standing && claim.standing !== "attested" ? claim.background_q : claim.q_value;
  const range = isShown(claim.lift_low)
    ? ` (95% interval: ${rounded(claim.lift_low)} to ${rounded(claim.lift_high)})`
    : "";
  const unreal = claim.support - claim.n_happened;
  const statements = [
    isShown(claim.expected) && `Chance would give ${rounded(claim.expected)}.`,
    isShown(claim.lift) && `They go together ${rounded(claim.lift)} times as often as by chance${range}.`,
    claim.kind === "restatement" ? "The two say much the same." : isShown(claim.n_in_order) && orderOf(claim),
    isShown(claim.wait) && `The typical wait is ${duration(claim.wait)}.`,
    unreal > 0 &&
      `Not counted: ${units(unreal)} where one of the two is only foreseen, asked or ordered, or is a copy.`,
    isShown(q) && `Of findings as sure as this, expect ${flukes(q)} to be a fluke.`,
  ];
  return {
    title: pairOf(claim, (event) => eventLink(event)),
    body: [
      h("p.lead", `${lead} `, h("b", inUnits(claim.n_happened)), "."),
      h("p", sign(doubt), " ", meaningOf(doubt)),
      h(
        "ul.statements",
        statements.filter(Boolean).map((text) => h("li", text)),
      ),
      passagesOf(claim, more),
    ],
  };
}
