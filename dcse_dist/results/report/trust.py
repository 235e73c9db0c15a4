"""How far to trust a run, in plain sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

from dcse_dist.corpus.groups.find import how_grouped
from dcse_dist.events.groups import DIVIDED, PART_SENTENCES, PARTS
from dcse_dist.results.reading import COLLAPSED_SHARE, FEWEST_TEST_DOCUMENTS, counted

_RIVALS = {
    "pmi": "counting which verbs go together",
    "cosine": "measuring how alike the words are",
    "whole_phsic": "a simpler model of the whole events",
}


def unit_of(settings: Mapping[str, Any], counts: Mapping[str, Mapping[str, int]], whole: str) -> tuple[str, int, str]:
    """What counts once as evidence: its name, how many there are, and what it is. A document is called a `whole`."""
    documents = counts["read"]["documents"]
    groups = counts["read"].get("groups", documents)
    if divided := counts["pair"].get(DIVIDED):
        noun, groups = "part", groups - divided + counts["pair"][PARTS]
        meaning = f"up to {PART_SENTENCES} sentences of a long {whole}, or a short one"
    elif groups == documents:
        return whole, groups, ""
    elif column := settings.get("group_column"):
        noun, meaning = "group", f"all {whole}s with one {column}"
    else:
        noun, meaning = "story", f"a {whole}, or several that tell of the same thing"
    return noun, groups, f"Evidence is counted in {counted(groups, noun)}: each is {meaning}."


def unit_of_evidence(counts: Mapping[str, int], noun: str = "document") -> list[str]:
    """What stood for a document, if not a whole one. `counts` are the pair stage's."""
    if not (divided := counts.get(DIVIDED)):
        return []
    books, them = ("one long document was", "it") if divided == 1 else (f"{divided:,} long documents were", "them")
    return [
        f"The corpus has few documents, so {books} counted as {counts[PARTS]:,} parts of {PART_SENTENCES} sentences."
        + ' Where these results say "document", they mean such a part.' * (noun == "document"),
        "So a rule may be the habit of one book, and the held-out parts come from the books that were learnt from. "
        f"The results show what recurs in {them}, not what holds in other texts. "
        "With `--group-column id`, whole documents count.",
    ]


def trust(metrics: Mapping[str, Any], counts: Mapping[str, Mapping[str, int]], unit: str) -> list[list[str]]:
    """Paragraphs. `counts` has those of each stage, and `unit` is the name of what counts once."""
    return [_test_results(metrics, unit), how_grouped(counts["read"], unit), unit_of_evidence(counts["pair"], unit)]


def _test_results(metrics: Mapping[str, Any], unit: str) -> list[str]:
    aucs, leads = metrics["auc"], metrics["auc_minus_dcse"]["random"]
    if not aucs["random"]:
        return [f"The model was not tested on any {unit} that it has not seen, so take its results as a sketch."]

    def times(kind: str, method: str = "dcse") -> str:
        return f"{100 * aucs[kind][method]['value']:.1f}"

    harder = f", and {times('same_document')} if both come from one {unit}" if aucs["same_document"] else ""
    said = [
        f"Given a real pair of events from a {unit} that it has not seen, and a false pair, the model picks the real "
        f"one {times('random')} times in 100{harder}. Guessing would get 50."
    ]
    outcomes: dict[str, list[str]] = {"does better than": [], "does about as well as": [], "does worse than": []}
    for method in (method for method in _RIVALS if method in leads):
        outcome = list(outcomes)[1 + (leads[method]["low"] > 0) - (leads[method]["high"] < 0)]
        outcomes[outcome].append(f"{_RIVALS[method]} ({times('random', method)})")
    said.append("It " + "; it ".join(f"{verb} {_and(names)}" for verb, names in outcomes.items() if names) + ".")
    if metrics["test_documents"] < FEWEST_TEST_DOCUMENTS:
        said.append(f"It was tested on only {counted(metrics['test_documents'], unit)}, so these figures are rough.")
    if metrics["top_share"] > COLLAPSED_SHARE:
        said.append("The model has learnt one pattern and little else, so its choices of words say little.")
    return said


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
