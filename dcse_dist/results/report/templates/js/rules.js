// The view of all rules, and how a rule is shown anywhere.

const ruleKey = (rule) => `rule ${rule.rule_id}`;
const holds = (rule) => rule.standing === "attested" || rule.standing === "background";
const RULE_KINDS = new Map([
  ["", ["all that hold", holds]],
  ["firm", ["firm ones", (rule) => doubtOf(rule) === "firm"]],
  ["ordered", ["those with an order", (rule) => holds(rule) && rule.is_ordered]],
  ["background", ["those known from a large corpus", (rule) => rule.standing === "background"]],
  ["departures", ["those that this corpus lacks or reverses", (rule) => !holds(rule)]],
]);

function claimRow(doubt, title, count, key) {
  const link = h("a.count", { href: opening(key) }, count);
  return h(`li.claim.${doubt}`, h("span.title", title), link, doubt !== "counted" && sign(doubt));
}

function ruleRow(rule, title = h("a", { href: opening(ruleKey(rule)), tabindex: -1 }, pairOf(rule))) {
  return claimRow(doubtOf(rule), title, inUnits(rule.n_happened), ruleKey(rule));
}

// Of rules that say the same in other words, the first.
function oneOfEach(rules) {
  const families = new Set();
  return rules.filter((rule) => !families.has(rule.family) && families.add(rule.family));
}

function ruleEvidence(key) {
  const rule = data.rules.find((one) => ruleKey(one) === key);
  if (!rule) return null;
  const lead = `${bothHappen()}, in this order,`;
  const { title, body } = pairEvidence(rule, lead, question(phraseOf(rule.x_event), "--examples=10"));
  const others = data.rules.filter((one) => one.family === rule.family && one !== rule);
  const rows = others.map((one) => ruleRow(one));
  return { title, body: [body, rows.length > 0 && [h("h3", "Much the same, in other words"), h("ul.claims", rows)]] };
}

function noRules() {
  const instead = data.answers.size > 0 && " You can still look up an event, and see what came next.";
  return notice("No rule stands out beyond chance. That takes more material, or more that recurs in it.", instead);
}

function rulesLeftOut() {
  const held = data.rules.filter((rule) => rule.standing === "attested").length;
  const text = `The page holds the strongest ${number(held)} of ${number(data.n_rules)} attested rules. For the rest: `;
  return held < data.n_rules && facts(text, command("export", "-o", "rules.csv"));
}

function matcher(text) {
  const sides = text.split(/->|→/).map(reading);
  const has = (read, event) => fit(read, data.events.get(event)).isWhole;
  if (sides.length > 1) return (rule) => has(sides[0], rule.x_event) && has(sides[1], rule.y_event);
  const words = sides[0].forms.map((own) => ({ forms: [own] }));
  return (rule) => words.every((word) => has(word, rule.x_event) || has(word, rule.y_event));
}

function rulesView({ q = "", kind = "" }) {
  if (!data.rules.length) return [h("h2", "Rules"), noRules()];
  const kinds = [...RULE_KINDS].filter(([name, [, test]]) => name === kind || data.rules.some(test));
  const found = oneOfEach(data.rules.filter((RULE_KINDS.get(kind) ?? RULE_KINDS.get(""))[1]).filter(matcher(q)));
  const [shown, more] = paged(found, "n", 25);
  const input = (event) => typeInto({ view: "rules", q: event.target.value, kind });
  const sheet = shown.map(({ x_event, y_event, ...rule }) => ({
    x_phrase: phraseOf(x_event),
    y_phrase: phraseOf(y_event),
    ...{ x_event, y_event },
    ...Object.fromEntries(["kind", "standing", "n_happened", "lift", "q_value"].map((name) => [name, rule[name]])),
  }));
  return [
    h("h2", "Rules"),
    h(
      "p.intro",
      `A rule is two events that go together more often than chance would have it, the strongest first. `,
      "An arrow means that the order is clear too, and “&” that it is not. A rule need not be a cause.",
    ),
    h(
      "div.controls",
      h("label", "Words", h("input", { id: "words", type: "search", value: q, input, placeholder: "first -> second" })),
      menu(
        "Show",
        "kind",
        kind,
        kinds.map(([name, [text]]) => [name, text]),
        { view: "rules", q },
      ),
      saveButton("rules", sheet),
    ),
    facts(
      { role: "status" },
      `${counted(found.length, "rule")}, counting once those that say the same in other words.`,
    ),
    h(
      "ol.claims",
      shown.map((rule) => ruleRow(rule)),
    ),
    !found.length && q && h("p", h("a", { href: address({ view: "event", q }) }, "Look it up as an event")),
    more,
    rulesLeftOut(),
    legend(shown.map(doubtOf)),
  ];
}
