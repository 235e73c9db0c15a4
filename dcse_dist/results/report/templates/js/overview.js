// The first screen.

function overviewView() {
  const rules = oneOfEach(data.rules.filter(holds)).slice(0, 8);
  const toAll = (view, text) => h("p.more", h("a", { href: address({ view }) }, text));
  const events = suggestions(rules.length ? 6 : 24);
  return [
    events.length > 0 && h("div.also", facts("Try:"), chips(events)),
    h(
      "div.columns.opening",
      h(
        "section",
        h("h2", "The strongest rules"),
        rules.length
          ? [
              facts(
                `Events that go together beyond chance: “→” in a clear order, “&” in none. Choose one to read its ${plural(data.nouns.passage)}.`,
              ),
              h(
                "ol.claims",
                rules.map((rule) => ruleRow(rule)),
              ),
              toAll("rules", "All rules"),
            ]
          : noRules(),
      ),
      data.scripts.length > 0 &&
        h(
          "section",
          h("h2", "A usual course of things"),
          scriptCard(data.scripts[0]),
          scriptKey(),
          toAll("scripts", "All scripts"),
        ),
    ),
  ];
}
