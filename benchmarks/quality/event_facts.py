"""Whether the events that we give as facts are those that LitBank marks as having happened (Sims et al. 2019).

    python -m benchmarks.quality.event_facts DATA [--split development|test]

The trees are spaCy's, over LitBank's tokens, and the actors are our resolver's. A verb counts once.
"""

import argparse
import gzip
import random
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
from spacy.tokens import Doc

from benchmarks.quality.coreference_data import SPLITS
from dcse_dist.corpus.document import Sentence
from dcse_dist.events.clauses import ACTUAL
from dcse_dist.events.finding import Event, EventOptions, find_events
from dcse_dist.events.narration import Telling
from dcse_dist.parsing.child import finish
from dcse_dist.parsing.spacy_models import DEFAULT_MODEL, model_folder
from dcse_dist.parsing.spacy_parser.repairs import mended
from dcse_dist.parsing.spacy_parser.sentences import read_sentences

Place = tuple[int, int]  # a sentence and a word
SELECTIONS: dict[str, Callable[[Event], bool]] = {
    "unnegated": lambda event: not event.negated,
    "and unquoted": lambda event: not event.negated and not event.quoted,
    "and actual": lambda event: not event.negated and not event.quoted and event.status == ACTUAL,
}


def excerpts(data: Path, split: str) -> Iterator[tuple[list[Sentence], set[Place]]]:
    """Each excerpt's trees and marked words. By name, the files go to development and test by turns."""
    nlp = spacy.load(model_folder(DEFAULT_MODEL), exclude=["ner", "senter"])
    for path in sorted(data.glob("litbank/events/*.tsv.gz"))[SPLITS.index(split) :: 2]:
        blocks = gzip.decompress(path.read_bytes()).decode().strip().split("\n\n")
        tables = [[line.split("\t") for line in block.strip("\n").split("\n")] for block in blocks if block.strip()]
        docs = (
            Doc(nlp.vocab, [row[0] for row in rows], sent_starts=[row is rows[0] for row in rows]) for rows in tables
        )
        sentences = [mended(sentence) for doc in nlp.pipe(docs) for sentence in read_sentences(doc)]
        assert len(sentences) == len(tables)
        places = ((number, word) for number, rows in enumerate(tables) for word in range(len(rows)))
        yield (
            finish(sentences, False),
            {(number, word) for number, word in places if tables[number][word][1] == "EVENT"},
        )


def count(sentences: list[Sentence], marked: set[Place]) -> Counter[str]:
    events = list(find_events(sentences, Telling.of(sentences), EventOptions(), Counter()))
    counts = Counter(marked=len(marked))
    for name, is_selected in SELECTIONS.items():
        found = {(event.sentence, event.root) for event in events if is_selected(event)}
        counts.update({name: len(found), f"right {name}": len(found & marked)})
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds litbank/events/*.tsv.gz")
    parser.add_argument("--split", choices=SPLITS, default="test")
    arguments = parser.parse_args()
    documents = [count(*excerpt) for excerpt in excerpts(arguments.data, arguments.split)]
    if not documents:
        parser.error(f"{arguments.data} has no litbank/events")
    generator, total = random.Random(0), sum(documents, Counter[str]())
    samples = [sum(generator.choices(documents, k=len(documents)), Counter[str]()) for _ in range(1000)]
    print(f"{len(documents)} excerpts, {total['marked']:,} marked words")
    for name in SELECTIONS:
        right, spread = total[f"right {name}"], sorted(sample[f"right {name}"] / sample[name] for sample in samples)
        print(
            f"{name:14}{total[name]:6,} verbs {right:6,} marked  precision {right / total[name]:.3f} "
            f"({spread[25]:.2f}-{spread[974]:.2f})  kept {right / total['right unnegated']:.3f}"
        )


if __name__ == "__main__":
    main()
