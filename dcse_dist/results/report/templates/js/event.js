// The view of one event: how often it happened, its rules, and what came before and after it.

const SIDES = {
  before: { title: "What came before", own: "y_event", other: "x_event", options: ["--preceding"] },
  next: { title: "What came next", own: "x_event", other: "y_event", options: [] },
};

const chips = (events) =>
  h(
    "p.chips",
    events.map((event) => eventLink(event, "a.chip")),
  );
const outOf = (answer) => `${number(answer.count)} of ${counted(answer.n_cases, "time")}`;
const chosenEvent = ({ e, q }) => e ?? (wordsOf(q ?? "").length ? eventsFor(q).events[0] : undefined);

function occurrence(found, place) {
  const subject = place ? ["The counts below are for “", h("bdi", found.phrase), "”, which"] : "It";
  const { actor, document } = data.nouns;
  const whom = isOfLog() || !data.has_actors ? "" : ` to ${counted(found.n_actors, actor)}`;
  const often = `${counted(found.n_cases, "time")},${whom} in ${counted(found.n_documents, document)}`;
  const unreal = found.n_unreal > 0 && ` It is only foreseen, asked or ordered ${counted(found.n_unreal, "time")}.`;
  return h(
    "p.lead",
    subject,
    found.n_cases ? [" happened ", h("b", often), "."] : " is never told as happening.",
    unreal,
  );
}

function ruleList(heading, rules, name, other) {
  const [shown, more] = paged(rules, name, 8);
  const rows = shown.map((rule) => ruleRow(rule, other(rule)));
  return rules.length > 0 && [h("h4", heading), h("ul.claims", rows), more];
}

function sideOf(event, name, rules) {
  const { title, own, other } = SIDES[name];
  const answers = data.answers.get(event)?.[name] ?? [];
  const ordered = rules.filter((rule) => rule.is_ordered && rule[own] === event);
  const broader = data.rules.filter(
    (rule) => rule.is_ordered && !rules.includes(rule) && answers.some((one) => one.rule_id === rule.rule_id),
  );
  const counts = answers
    .filter((answer) => answer.kind === "observed")
    .map((answer) => claimRow("counted", eventLink(answer.event), outOf(answer), `${name} ${answer.event}`));
  const lists = [
    ruleList("Rules", ordered, name, (rule) => eventLink(rule[other])),
    ruleList("Rules of a part of this event", broader, `${name}-part`, (rule) => pairOf(rule, (one) => eventLink(one))),
    counts.length > 0 && [
      h(
        "h4",
        isOfLog() ? `Directly ${name}, the commonest first ` : "Counts, the most telling first ",
        sign("counted"),
      ),
      h("ul.claims", counts),
    ],
  ];
  const none = data.answers.has(event) ? "Nothing telling is said." : "No rule on this page has an order on this side.";
  return h("section", { id: name }, h("h3", title), lists.some(Boolean) ? lists : facts(none));
}

function eventDetails(event) {
  const answers = data.answers.get(event);
  const own = data.rules.filter((rule) => rule.x_event === event || rule.y_event === event);
  const [rules, departures] = [own.filter(holds), own.filter((rule) => !holds(rule))];
  const otherOf = (rule) => (rule.x_event === event ? rule.y_event : rule.x_event);
  const met = new Set();
  const loose = rules.filter((rule) => !rule.is_ordered && !met.has(otherOf(rule)) && met.add(otherOf(rule)));
  const scripts = data.scripts.filter((script) => script.steps.some((step) => step.event === event));
  const { support } = data.events.get(event);
  const asking = question(phraseOf(event));
  const sides = h("div.columns", sideOf(event, "next", rules), sideOf(event, "before", rules));
  const companions = ruleList("Goes with it, in no clear order", loose, "with", (rule) => eventLink(otherOf(rule)));
  return [
    h("h2", named(event)),
    answers
      ? answers.summary.map(occurrence)
      : support && h("p.lead", "It is mentioned ", h("b", inUnits(support)), "."),
    !answers &&
      notice("The page has no room for counts of what came before and after every event. For this one: ", asking),
    rules.some((rule) => rule.is_ordered) ? [sides, companions] : [companions, sides],
    h(
      "section",
      ruleList("Unlike a large corpus", departures, "unlike", () => undefined),
    ),
    scripts.length > 0 && h("p", "It is a step in the script around ", joined(scripts.map(scriptLink), ", "), "."),
    answers && facts("The same from the command line: ", asking),
    rulesLeftOut(),
    legend([...own.map(doubtOf), ...(answers ? ["counted"] : [])]),
  ];
}

function eventEvidence(key) {
  const event = chosenEvent(here());
  for (const [name, { own, other, options }] of Object.entries(SIDES)) {
    const answers = data.answers.get(event);
    const answer = answers?.[name].find((one) => one.kind === "observed" && `${name} ${one.event}` === key);
    if (!answer) continue;
    const statements = [
      `That is ${percent(answer.share)} (95% interval: ${percent(answer.share_low)} to ${percent(answer.share_high)}).`,
      `It is told ${inUnits(answer.support)}.`,
      answer.n_foreseen > 0 && `It is only foreseen, asked or ordered ${counted(answer.n_foreseen, "more time")}.`,
    ];
    return {
      title: pairOf({ [own]: event, [other]: answer.event, is_ordered: true }, (one) => eventLink(one)),
      body: [
        h("p.lead", "“", named(answer.event), `” came ${name} `, h("b", outOf(answer)), "."),
        h("p", sign("counted"), " ", meaningOf("counted")),
        h(
          "ul.statements",
          statements.filter(Boolean).map((text) => h("li", text)),
        ),
        passagesOf(answer, question(phraseOf(event), ...options, "--examples=10")),
      ],
    };
  }
  return null;
}

// The first events of the strongest rules, then those whose commonest sequel is both frequent and usual.
function suggestions(count) {
  const rules = oneOfEach(data.rules.filter(holds));
  const merit = ({ next }) => Math.max(0, ...next.map((one) => (one.count > 2 ? one.count ** 2 / one.n_cases : 0)));
  const others = [...data.answers.values()].sort((a, b) => merit(b) - merit(a)).map((one) => one.event);
  const ordered = rules.filter((rule) => rule.is_ordered).slice(0, 100);
  return [...new Set([...ordered.map((rule) => rule.x_event), ...others, ...rules.map((rule) => rule.x_event)])].slice(
    0,
    count,
  );
}

function eventView(place) {
  const { q = "", e } = place;
  const event = chosenEvent(place);
  if (e === undefined && !wordsOf(q).length) {
    const all = suggestions(Infinity);
    const [shown, more] = paged(all, "n", 80);
    const intro = all.length ? "Type an event above, or choose one." : "No event recurs often enough to be looked up.";
    return [h("h2", "Events"), h("p.intro", intro), chips(shown), more];
  }
  const { events, isExact } = e === undefined ? eventsFor(q) : { events: [], isExact: true };
  const actors = q.length > 2 ? actorsFor(q).slice(0, 5) : [];
  const lacking = ["The page has no event “", h("bdi", e ?? q), "”. It does not occur, or is too rare to be listed. "];
  return [
    (!isExact || !data.events.has(event)) &&
      notice(lacking, data.events.has(event) && "The nearest is shown. ", "To ask the whole run: ", question(e ?? q)),
    events.length > 1 && h("div.also", facts("Also:"), chips(events.slice(1, 6))),
    actors.length > 0 && h("div.also", facts("Timelines:"), h("p.chips", actors.map(actorChip))),
    data.events.has(event) ? eventDetails(event) : chips(suggestions(12)),
  ];
}
