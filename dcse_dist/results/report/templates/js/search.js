// From what is typed to the page's events. The word forms come from the run and from the code of `dcse query`.

const BE = new Set(["was", "were", "is", "are", "been", "be", "got", "gets"]);
const OBJECTS = new Set(["him", "her", "them", "me", "us", "x"]);

function wordsOf(text) {
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
  return plain.replace(/n['’]t\b/g, " not").match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

// Events are written without "he" and "the", so such words are not asked for.
function tellingWords(text) {
  const words = wordsOf(text);
  const telling = words.filter((word) => !data.language.unwritten.includes(word));
  return telling.length ? telling : words;
}

function reading(text) {
  const [all, words] = [wordsOf(text), tellingWords(text)];
  const verb = all.indexOf(words.find((word) => word !== "not"));
  const isUndergone =
    all.slice(0, verb).some((word) => BE.has(word)) ||
    (OBJECTS.has(all.at(-1)) && verb < all.length - 1 && all[0] !== "x") ||
    (verb === 0 && data.language.undergone.includes(all[0]));
  return { forms: words.map((word) => [word, ...(data.forms.get(word) ?? [])]), isUndergone };
}

// How an event fits a reading: the typed words that it has whole, or begins a word with; and its words that are left.
function fit({ forms }, event) {
  const words = (event.words ??= tellingWords(event.event));
  const exact = forms.filter((own) => own.some((form) => words.includes(form)));
  const begun = forms.filter((own) => !exact.includes(own) && words.some((word) => word.startsWith(own[0])));
  const left = words.filter((word) => word !== "be" && !forms.some((own) => own.includes(word)));
  return { exact: exact.length, isWhole: exact.length + begun.length === forms.length, left: left.length };
}

// The events that have all the words; if there are none, those that have some. The best comes first.
function eventsFor(text) {
  const read = reading(text);
  const fits = [...data.events.values()].map((event) => ({ event, ...fit(read, event) }));
  const complete = fits.filter((one) => one.isWhole);
  const inRole = ({ event }) => (event.slot === "object") === read.isUndergone;
  const found = (complete.length ? complete : fits.filter((one) => one.exact)).sort(
    (a, b) =>
      (a.left > 0) - (b.left > 0) ||
      b.exact - a.exact ||
      a.left - b.left ||
      inRole(b) - inRole(a) ||
      (b.event.support ?? 0) - (a.event.support ?? 0),
  );
  const isExact = complete.length > 0 && found[0].left === 0;
  return { events: found.map((one) => one.event.event), isExact };
}
