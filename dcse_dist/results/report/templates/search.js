const $ = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
const language = JSON.parse($("language").textContent);
const inflections = new Map(Object.entries(language.inflections));

// A typed word matches the start of a word, so that "ill" finds "fall ill" and not "kill", or one that it inflects.
// Events are written without "he" and "the", so such words are not asked for.
function holds(words, typed) {
  const asked = wordsOf(typed);
  const telling = asked.filter((word) => !language.unwritten.includes(word));
  return (telling.length ? telling : asked).every((start) =>
    words.some((word) => word.startsWith(start) || inflections.get(start)?.includes(word)),
  );
}

// Shows a list a page at a time. The keyboard goes on at the first new item.
function pager(items, step, tally, more, nothing) {
  let [found, limit] = [items, step];
  function show() {
    const shown = new Set(found.slice(0, limit));
    for (const item of items) item.hidden = !shown.has(item);
    tally.textContent = found.length ? `${shown.size} of ${found.length} shown` : nothing;
    more.hidden = found.length <= limit;
  }
  more.addEventListener("click", () => {
    const next = found[limit];
    limit *= 4;
    show();
    next.querySelector("summary, button").focus();
  });
  show();
  return (chosen) => {
    [found, limit] = [chosen, step];
    show();
  };
}

const rules = all("#rule-list > li").map((item) => ({
  item,
  // The rule, then its paraphrases.
  forms: all(".rule, .paraphrase", item).map((rule) => [".x", ".y"].map((side) => rule.querySelector(side).textContent)),
}));

if (rules.length) {
  const narrow = pager(rules.map(({ item }) => item), 12, $("tally"), $("more"), "No rule on this page matches.");
  $("search").hidden = false;
  $("search").addEventListener("input", () => {
    const [first, second] = $("search").value.split(/->|→/);
    const fits = ([x, y]) =>
      second === undefined ? holds(wordsOf(`${x} ${y}`), first) : holds(wordsOf(x), first) && holds(wordsOf(y), second);
    narrow(rules.filter(({ forms }) => forms.some(fits)).map(({ item }) => item));
  });
}
if ($("script-list")) pager(all(".script"), 4, $("script-tally"), $("more-scripts"), "");
