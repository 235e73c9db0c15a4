"""The pairs found in GUM's raw text, against those that its gold trees and gold coreference give.

python -m benchmarks.quality.raw_text DATA_FOLDER [--split development] [--cache FOLDER] [--causes] [--show CAUSE]
"""

import argparse
import pickle
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.quality.coreference import resolved
from benchmarks.quality.coreference_data import GENRES, OTHER_GENRES, SPLITS, gum
from dcse_dist.corpus.cleaning import clean_text
from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.corpus.trees import build_document
from dcse_dist.events.finding import Event, EventOptions, Telling, find_events
from dcse_dist.events.pairing import pair_up, timelines
from dcse_dist.parsing.spacy_models import DEFAULT_MODEL
from dcse_dist.parsing.spacy_parser.repairs import mended
from dcse_dist.settings import Settings

_BRACKETED = re.compile(r"\[[^\[\]]{0,30}\]")
CAUSES = ("sentence ends", "tags", "arcs", "mentions", "rules")


@dataclass
class Reading:
    """A document's events and pairs. A word is known by how many letters the text has up to its end."""

    sentences: list[Sentence]
    places: list[list[int]]
    events: dict[tuple[int, int], Event]  # by the places of the verb and of the actor's word
    pairs: set[tuple[int, int]]  # the places of two verbs

    @classmethod
    def of(cls, sentences: list[Sentence]) -> "Reading":
        places, options = _places(sentences), EventOptions(max_distance=int(Settings().max_distance))
        events = list(find_events(sentences, Telling.of(sentences), options, Counter()))
        pairs = pair_up(timelines(events).values(), options, Counter())
        return cls(
            sentences,
            places,
            {(places[e.sentence][e.root], places[e.sentence][e.mention]): e for e in events},
            {(places[p.x.sentence][p.x.root], places[p.y.sentence][p.y.root]) for p in pairs},
        )


def _places(sentences: list[Sentence]) -> list[list[int]]:
    """Digits and what stands in square brackets are not counted, since reading drops the marks of footnotes."""
    text = "".join(word for sentence in sentences for word in sentence.words)
    text = _BRACKETED.sub(lambda found: " " * len(found[0]), text)
    counts, end = list(accumulate(map(str.isalpha, text), initial=0)), 0
    return [[counts[end := end + len(word)] for word in sentence.words] for sentence in sentences]


def _words_by_place(sentences: list[Sentence]) -> dict[int, tuple[int, int]]:
    """(sentence, word). A mark has the place of the word before it, which keeps it."""
    found: dict[int, tuple[int, int]] = {}
    for number, places in enumerate(_places(sentences)):
        for word, place in enumerate(places):
            found.setdefault(place, (number, word))
    return found


def with_gold_chains(ours: list[Sentence], gold: list[Sentence]) -> list[Sentence]:
    """Our trees. A word that heads a mention of ours takes the chain of the gold word there, or of that one's name."""
    at, marked = _words_by_place(gold), []
    for sentence, places in zip(ours, _places(ours), strict=True):
        entities = [-1] * len(places)
        for word, place in enumerate(places):
            if place in at and sentence.upos[word] != "PUNCT":
                number, own = at[place]
                entities[word] = gold[number].entities[_name_head(gold[number], own)]
        marked.append(replace(sentence, entities=entities))
    return marked


def _name_head(sentence: Sentence, word: int) -> int:
    return sentence.heads[word] if sentence.deprels[word] in ("flat", "nmod:desc") else word


def event_errors(one: Reading, other: Reading) -> Iterator[tuple[str, str]]:
    """For each paired event of `one` that `other` lacks: the first cause found, and the place."""
    at, paired = _words_by_place(other.sentences), {verb for pair in one.pairs for verb in pair}
    known = {(verb, _named(other, event)) for (verb, _), event in other.events.items()}
    for (verb, mention), event in one.events.items():
        if verb not in paired or (verb, _named(one, event)) in known:
            continue
        own = one.sentences[event.sentence]
        (number, word), (actor_number, actor) = at.get(verb, (-1, 0)), at.get(mention, (-1, 0))
        theirs = other.sentences[number]
        if min(number, actor_number) < 0 or theirs.upos[word] != own.upos[event.root]:
            cause = "tags"
        elif number != actor_number:
            cause = "sentence ends"
        elif _arcs(one, event.sentence, event.root, event.mention) != _arcs(other, number, word, actor):
            cause = "arcs"
        else:
            cause = "mentions" if theirs.entities[actor] < 0 else "rules"
        yield cause, f"{own.words[event.root]} ({own.words[event.mention]}): {own.text}"


def _named(reading: Reading, event: Event) -> int:
    """The place where the actor's words end: parsers and treebanks differ on which word heads a name."""
    sentence, word = reading.sentences[event.sentence], event.mention
    while sentence.upos[word] == "PROPN" and sentence.upos[word + 1 : word + 2] == ["PROPN"]:
        word += 1
    return reading.places[event.sentence][word]


def _arcs(reading: Reading, number: int, *words: int) -> list[tuple[int, str]]:
    sentence, places = reading.sentences[number], [*reading.places[number], -1]
    return [(places[sentence.heads[word]], sentence.deprels[word].partition(":")[0]) for word in words]


def score(found: Reading, gold: Reading) -> Counter[str]:
    return Counter(gold=len(gold.pairs), found=len(found.pairs), right=len(gold.pairs & found.pairs))


def report_pairs(name: str, documents: list[Counter[str]]) -> None:
    """Precision and recall, each with a 95% bootstrap interval over documents."""
    right, found, gold = (np.array([own[key] for own in documents]) for key in ("right", "found", "gold"))
    samples = np.random.default_rng(0).integers(len(documents), size=(1000, len(documents)))
    line = f"GUM {name:12}{len(documents):3} documents {gold.sum():5} gold pairs"
    for measure, base in (("precision", found), ("recall", gold)):
        low, high = np.percentile(right[samples].sum(1) / base[samples].sum(1).clip(1), [2.5, 97.5])
        line += f"  {measure} {right.sum() / base.sum():.3f} ({low:.2f}-{high:.2f})"
    print(line)


@cache
def _load_parser(model: str) -> Any:
    from dcse_dist.parsing.spacy_parser.parser import SpacyParser  # only now: cached trees need no spaCy

    parser = SpacyParser(model)
    parser.parse([Document("", "", "She left.")])  # compiles
    return parser


def parsed(
    data: Path, genre: str, split: str, folder: Path | None, model: str = DEFAULT_MODEL, most: int | None = None
) -> list[tuple[list[Sentence], list[Sentence]]]:
    """Each document's gold trees, and the parser's own for its text."""
    file = folder and folder / f"{genre}-{split}.pickle"
    if file and file.exists():
        return pickle.loads(file.read_bytes())[:most]
    gold, parser = gum(data, genre, split)[:most], _load_parser(model)
    texts = [Document("", "", clean_text(build_document("", "", own, None).text)) for own in gold]
    start = time.process_time()
    trees = parser.own_trees(texts)
    words = sum(len(sentence.words) for own in trees for sentence in own)
    print(f"{genre}: {words:,} tokens, {words / (time.process_time() - start):,.0f} a CPU second")
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(list(zip(gold, trees, strict=True))))
    return list(zip(gold, trees, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds gum/GUM_*.conllu.gz")
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--genres", nargs="+", default=GENRES, choices=GENRES + OTHER_GENRES)
    parser.add_argument("--parser-model", dest="model", default=DEFAULT_MODEL)
    parser.add_argument("--most", type=int, help="take only each genre's first documents")
    parser.add_argument("--cache", type=Path, help="keeps the parser's own trees; use another for each parser")
    parser.add_argument("--causes", action="store_true", help="also with gold trees or gold chains, and by cause")
    parser.add_argument("--show", choices=CAUSES, help="print the events that are missed or extra for this cause")
    arguments = parser.parse_args()

    scores: dict[str, list[Counter[str]]] = {}
    errors = Counter[tuple[str, str]]()
    for genre in arguments.genres:
        for trees, raw in parsed(
            arguments.data, genre, arguments.split, arguments.cache, arguments.model, arguments.most
        ):
            gold, found = Reading.of(trees), Reading.of(resolved(list(map(mended, raw))))
            assert gold.places[-1][-1] == found.places[-1][-1], f"reading changed the text: {trees[0].text}"
            readings = {genre: found, "all": found}
            if arguments.causes:
                readings["gold trees"] = Reading.of(resolved(trees))
                readings["gold chains"] = Reading.of(with_gold_chains(found.sentences, trees))
            for name, reading in readings.items():
                scores.setdefault(name, []).append(score(reading, gold))
            for kind, own in (("missed", event_errors(gold, found)), ("extra", event_errors(found, gold))):
                for cause, place in own if arguments.causes or arguments.show else ():
                    errors[kind, cause] += 1
                    if cause == arguments.show:
                        print(kind, place)
    for name in sorted(scores, key=lambda name: name not in arguments.genres):
        report_pairs(name, scores[name])
    for cause in CAUSES if errors else ():
        print(f"events, {cause:14} {errors['missed', cause]:5} missed {errors['extra', cause]:5} extra")


if __name__ == "__main__":
    main()
