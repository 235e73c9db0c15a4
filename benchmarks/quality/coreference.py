"""How well the resolver links the mentions of LitBank, and what it costs.

python -m benchmarks.quality.coreference DATA_FOLDER [--split development]
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.quality.coreference_data import SPLITS, litbank
from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference import resolve
from dcse_dist.parsing.english.lexicon import PRONOUNS


def resolved(document: list[Sentence]) -> list[Sentence]:
    """A copy of the document with our chains in place of the gold ones."""
    sentences = [replace(sentence) for sentence in document]
    resolve(sentences)
    return sentences


def count_links(document: list[Sentence], ours: list[Sentence]) -> Counter[str]:
    """The parts of MUC, B-cubed and pronoun accuracy, over the head words of the gold mentions."""
    mentions = [
        (sentence.words[word].lower(), gold, chain if chain >= 0 else (number, word))
        for number, (sentence, our) in enumerate(zip(document, ours, strict=True))
        for word, (gold, chain) in enumerate(zip(sentence.entities, our.entities, strict=True))
        if gold >= 0
    ]
    gold_sizes = Counter(gold for _, gold, _ in mentions)
    our_sizes = Counter(chain for _, _, chain in mentions)
    overlaps = Counter((gold, chain) for _, gold, chain in mentions)
    counts = Counter(
        mentions=len(mentions),
        right_links=len(mentions) - len(overlaps),
        gold_links=len(mentions) - len(gold_sizes),
        our_links=len(mentions) - len(our_sizes),
        b3_precision=round(sum(size**2 / our_sizes[chain] for (_, chain), size in overlaps.items())),
        b3_recall=round(sum(size**2 / gold_sizes[gold] for (gold, _), size in overlaps.items())),
    )
    latest_gold: dict[object, int] = {}
    introduced = set()
    for form, gold, chain in mentions:
        if form in PRONOUNS and gold in introduced:
            counts[PRONOUNS[form]] += 1
            counts[f"right {PRONOUNS[form]}"] += latest_gold.get(chain) == gold
        latest_gold[chain] = gold
        introduced.add(gold)
    return counts


def report_links(counts: Counter[str]) -> None:
    for name, precision, recall in (
        ("MUC", counts["right_links"] / counts["our_links"], counts["right_links"] / counts["gold_links"]),
        ("B-cubed", counts["b3_precision"] / counts["mentions"], counts["b3_recall"] / counts["mentions"]),
    ):
        f1 = 2 * precision * recall / (precision + recall)
        print(f"LitBank {name:8} precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")
    pronouns = ("he", "she", "they", "i", "you", "we")
    print("LitBank pronoun links ", *(f"{p} {counts[f'right {p}'] / counts[p]:.3f} " for p in pronouns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds litbank/*.conll.gz")
    parser.add_argument("--split", choices=SPLITS, default="test")
    arguments = parser.parse_args()
    if not (arguments.data / "litbank").is_dir():
        parser.error(f"{arguments.data} needs the folder litbank")

    documents, parser_seconds = litbank(arguments.data, arguments.split)
    start = time.process_time()
    ours = [resolved(document) for document in documents]
    seconds = time.process_time() - start
    report_links(sum(map(count_links, documents, ours), Counter[str]()))
    words = sum(len(sentence.words) for document in documents for sentence in document)
    print(
        f"{words:,} words: spaCy {parser_seconds:.1f} s, resolver {seconds:.2f} s "
        f"({words / seconds:,.0f} words/s), ratio {seconds / parser_seconds:.3f}"
    )


if __name__ == "__main__":
    main()
