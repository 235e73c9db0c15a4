// The view of one actor's events, in order.

const actorChip = (actor) =>
  h("a.chip", { href: address({ view: "timeline", actor: actor.name }) }, h("bdi", actor.name));

function actorsFor(text) {
  const typed = wordsOf(text);
  const names = (spelling) => typed.every((start) => wordsOf(spelling).some((word) => word.startsWith(start)));
  return data.actors.filter((actor) => actor.spellings.some(names));
}

// The events of one sentence, beside it.
function moment(rows) {
  const events = rows.map((row) => {
    const title = data.events.has(row.event) ? eventLink(row.event) : h("bdi", row.phrase);
    return h("li", title, row.note && h("span.caveat", ` (${row.note})`));
  });
  return h("li.moment", h("ul", events), h("blockquote", rows[0].text));
}

function timelineOf(actor) {
  const [rows, more] = paged(actor.rows, "n", 60);
  const { document, event } = data.nouns;
  const others = actor.spellings.filter((spelling) => spelling !== actor.name).map((spelling) => h("bdi", spelling));
  const where = isOfLog() ? "" : ` in ${counted(actor.n_documents, document)}`;
  const sections = runsOf(rows, (row) => `${row.document}\n${row.date}`).map((own) => [
    !isOfLog() && h("h4", own[0].date && h("time", own[0].date), h("bdi", own[0].document)),
    h("ol.moments", runsOf(own, (row) => row.text).map(moment)),
  ]);
  const part = actor.rows.length < actor.n_events;
  const asking = command("timeline", `--actor=${actor.name}`);
  return [
    h("h3", h("bdi", actor.name)),
    h(
      "p.lead",
      h("b", counted(actor.n_events, event)),
      where,
      ".",
      others.length > 0 && [" Also called ", joined(others, ", "), "."],
    ),
    part && notice(`The page holds the first ${number(actor.rows.length)}. For all of them: `, asking),
    sections,
    more,
    h("p", saveButton("timeline", rows)),
  ];
}

function timelineView({ actor: name }) {
  const { actor: noun } = data.nouns;
  const actor = name === undefined ? data.actors[0] : data.actors.find((one) => one.name === name);
  const options = data.actors.map((one) => [one.name, `${one.name} (${counted(one.n_events, data.nouns.event)})`]);
  const lacking = data.actors.length
    ? ["The page has no timeline of “", h("bdi", name), "”."]
    : "The page has no timelines.";
  return [
    h("h2", "Timelines"),
    h("p.intro", `All that happened to one ${noun}, in order. The page has the ${plural(noun)} of whom most is told.`),
    options.length > 0 &&
      h(
        "div.controls",
        menu(capital(noun), "actor", actor?.name ?? "", actor ? options : [["", ""], ...options], { view: "timeline" }),
      ),
    actor ? timelineOf(actor) : notice(lacking),
    facts(`For any ${noun}: `, command("timeline", `--actor=${actor ? "NAME" : (name ?? "NAME")}`)),
  ];
}
