// The view that sets two parts of the corpus side by side.

const TYPICAL = { event: "Events", rule: "Rules" };
const typicalKey = (row) => `typical ${row.value} : ${row.event}`;

// What the address asks for. With an empty `b`, the value `a` stands against all the others.
// Where it asks for nothing, the first two values that differ are shown.
function comparisonAt({ by, a, b }) {
  const telling = (one) => one.tables.find((table) => table.values && table.rows.length);
  const comparison =
    data.comparisons.find((one) => one.key === by) ?? data.comparisons.find(telling) ?? data.comparisons[0];
  const { key, values, tables } = comparison;
  if (!values.includes(a)) [a, b] = values.filter((value) => telling(comparison)?.values.includes(value) ?? true);
  if (a === b || !values.includes(b)) b = values.length === 2 ? values.find((value) => value !== a) : "";
  const table = tables.find((one) => (b ? one.values?.includes(a) && one.values.includes(b) : !one.values));
  const rows = table?.rows.filter((row) => row.value === a || row.value === b);
  const wanted = b ? [a, b] : comparison.is_pooled ? values : [];
  const asking = (...options) =>
    command("compare", `--by=${key}`, ...wanted.map((one) => `--where=${key}=${one}`), ...options);
  return { ...comparison, a, b, rows, asking };
}

const typicalDoubt = (row) => (row.q_value <= FIRM.q && row.n_groups >= FIRM.count ? "firm" : "tentative");
const against = (row) => `${counted(row.count, "time")}, against ${number(row.other_count)}`;

function typicalEvidence(key) {
  if (!data.comparisons.length) return null;
  const { a, b, rows, passages, asking } = comparisonAt(here());
  const row = rows?.find((one) => typicalKey(one) === key);
  if (!row) return null;
  const other = b ? ["“", h("bdi", row.value === a ? b : a), "”"] : "all the others";
  const statements = [
    `Allowing for the size of each part, that is ${rounded(row.ratio)} times as often.`,
    `It is told ${inUnits(row.n_groups)}.`,
    `Of findings as sure as this, expect ${flukes(row.q_value)} to be a fluke.`,
  ];
  return {
    title: row.kind === "event" && data.events.has(row.event) ? eventLink(row.event) : h("bdi", row.phrase),
    body: [
      h("p.lead", "With “", h("bdi", row.value), "” it happened ", h("b", against(row)), " with ", other, "."),
      h("p", sign(typicalDoubt(row)), " ", meaningOf(typicalDoubt(row))),
      h(
        "ul.statements",
        statements.map((text) => h("li", text)),
      ),
      passagesOf(
        passages.find((one) => typicalKey(one) === key),
        asking("--examples=10"),
      ),
    ],
  };
}

function typicalRow(row) {
  const title = [h("a", { href: opening(typicalKey(row)), tabindex: -1 }, h("bdi", row.phrase)), " "];
  title.push(h("small", `${rounded(row.ratio)}× as often`));
  return claimRow(typicalDoubt(row), title, against(row), typicalKey(row));
}

function typicalOf(value, rows) {
  const lists = runsOf(rows, (row) => row.kind).map((own) => [
    h("h4", TYPICAL[own[0].kind]),
    h("ul.claims", own.map(typicalRow)),
  ]);
  return h(
    "section",
    h("h3", "Typical of “", h("bdi", value), "”"),
    lists.length ? lists : facts("Nothing, beyond chance."),
  );
}

function compareView(place) {
  const intro = h(
    "p.intro",
    "What happens clearly more often in one part than in another, for its size. The surest comes first.",
  );
  if (!data.comparisons.length) {
    return [
      h("h2", "Compare"),
      notice("There is no field with a few values, such as a topic or a year, to compare by."),
    ];
  }
  const { key, values, a, b, rows, stride, asking } = comparisonAt(place);
  const options = (some) => some.map((value) => [value, value]);
  const others = [
    ...options(values.filter((value) => value !== a)),
    ...(values.length > 2 ? [["", "all the others"]] : []),
  ];
  const sides = [a, b].filter(Boolean).map((value) => {
    const own = (rows ?? []).filter((row) => row.value === value);
    return [value, Object.keys(TYPICAL).flatMap((kind) => own.filter((row) => row.kind === kind))];
  });
  const sheet = sides.flatMap(([value, own]) =>
    own.map((row) => ({ against: (value === a ? b : a) || "all the others", ...row })),
  );
  const now = { view: "compare", by: key, a, b };
  return [
    h("h2", "Compare"),
    intro,
    h(
      "div.controls",
      menu("By", "by", key, options(data.comparisons.map((one) => one.key)), { view: "compare" }),
      menu("Compare", "a", a, options(values), now),
      menu("With", "b", b, others, now),
      saveButton(
        "comparison",
        sheet.map(({ value, ...row }) => ({ value, ...row })),
      ),
    ),
    stride > 1 && notice(`The run is very large, so these counts are from one part in ${stride} of it.`),
    rows
      ? h(
          "div.columns",
          sides.map(([value, own]) => typicalOf(value, own)),
        )
      : notice("The page sets only the commonest values side by side. The command below compares these two."),
    facts("For all rows, and other fields: ", asking("-o", "comparison.csv")),
    legend(sheet.map(typicalDoubt)),
  ];
}
