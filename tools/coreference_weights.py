"""Refit the weights of the resolver's clues, and rewrite their file.

The weights ship, so they are fitted only on texts whose licence allows any use: LitBank, and the genres that GUM's
LICENSE puts under CC BY or CC BY-SA. Each document counts twice, with its gold trees and with the parser's.

python -m tools.coreference_weights DATA_FOLDER [--cache FOLDER]
"""

import argparse
import json
from collections.abc import Collection
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from benchmarks.quality.coreference_data import GENRES, SPLITS, litbank
from benchmarks.quality.raw_text import parsed, with_gold_chains
from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference.actors import Actor
from dcse_dist.parsing.coreference.choice import (
    MEASURES,
    WEIGHTS,
    WEIGHTS_FILE,
    Candidate,
    ClueWeights,
    weights_by_sort,
)
from dcse_dist.parsing.coreference.discourse import read_discourse
from dcse_dist.parsing.coreference.linker import Linker
from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.coreference.pronouns import SORTS
from dcse_dist.parsing.spacy_parser.repairs import mended

OPEN_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")
# A pronoun's weight is the sum of one that all pronouns share and one of its own sort, which is held nearer to 0.
_SHARED_RIDGE, _OWN_RIDGE = 1.0, 2.5
_SHARED, _PRONOUNS = "any pronoun", frozenset(SORTS.values())
_OF_PEOPLE = ("he or she",)
_ROUNDS = 3  # the choices that a mention meets depend on the weights that resolved the ones before it

Choice = tuple[str, list[tuple[list[tuple[str, float]], bool]]]  # a sort; each option's clues, and if it is right


class _Recorder(Linker):
    """Resolves with the given weights, and notes each mention's options."""

    def __init__(self, gold: list[Sentence], sorts: Collection[str], weights: dict[str, ClueWeights]) -> None:
        super().__init__()
        self.gold, self.sorts, self.weights = gold, sorts, weights
        self.choices: list[Choice] = []

    def choose(self, sort: str, mention: Mention, options: list[Candidate], new: list[str]) -> Actor | None:
        target = self._gold_actor(mention)
        if sort in self.sorts and (target >= 0 or sort == "it"):
            rows = [
                (
                    [(str(clue), 1.0) for clue in clues] + list(zip(MEASURES, measures, strict=True)),
                    target >= 0 and target == self._gold_actor(actor.last),
                )
                for actor, clues, measures in options
            ]
            is_new = not any(is_right for _, is_right in rows)
            self.choices.append((sort, [*rows, ([(clue, 1.0) for clue in new], is_new)]))
        return self.weights[sort].best(options, new)

    def _gold_actor(self, mention: Mention) -> int:
        return self.gold[mention.sentence].entities[mention.link if mention.members else mention.word]


def record(document: list[Sentence], sorts: Collection[str], weights: dict[str, ClueWeights]) -> list[Choice]:
    recorder = _Recorder(document, sorts, weights)
    recorder.link(*read_discourse(document))
    return recorder.choices


def fit(choices: list[Choice]) -> dict[str, dict[str, float]]:
    """Conditional logit: maximise the probability of picking any right option."""
    column: dict[tuple[str, str], int] = {}
    options = [(sort, *option) for sort, own in choices for option in own]
    cells = [
        (value, row, column.setdefault((owner, clue), len(column)))
        for row, (sort, clues, _) in enumerate(options)
        for owner in ((sort, _SHARED) if sort in _PRONOUNS else (sort,))
        for clue, value in clues
    ]
    values, rows, columns = zip(*cells, strict=True)
    design = csr_array((values, (rows, columns)))
    right = np.array([is_right for _, _, is_right in options])
    owners = np.repeat(np.arange(len(choices)), [len(own) for _, own in choices])
    ridge = np.array([_OWN_RIDGE if sort in _PRONOUNS else _SHARED_RIDGE for sort, _ in column])

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(design @ vector)
        total, good = np.bincount(owners, odds), np.bincount(owners, odds * right)
        gradient = design.T @ (odds / total[owners] - odds * right / good[owners])
        return np.log(total / good).sum() + ridge @ vector**2, gradient + 2 * ridge * vector

    vector = minimize(loss, np.zeros(len(column)), jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x
    tables: dict[str, dict[str, float]] = {}
    for (sort, clue), index in sorted(column.items()):
        weight = vector[index] + (vector[column[_SHARED, clue]] if sort in _PRONOUNS else 0.0)
        if sort != _SHARED and abs(weight) >= 0.05:
            tables.setdefault(sort, {})[clue] = round(float(weight), 2)
    return tables


def refit(gum_documents: list[list[Sentence]], litbank_documents: list[list[Sentence]], rounds: int = _ROUNDS) -> None:
    weights = weights_by_sort({sort: {} for sort in WEIGHTS})
    for _ in range(rounds):
        choices = [choice for document in gum_documents for choice in record(document, weights, weights)]
        # LitBank marks no things, so its "it", "they" and nouns would teach that those are never things.
        choices += [choice for document in litbank_documents for choice in record(document, _OF_PEOPLE, weights)]
        tables = fit(choices)
        weights = weights_by_sort(tables)
    Path(str(WEIGHTS_FILE)).write_text(json.dumps(tables, indent=1) + "\n")
    print(f"{sum(map(len, tables.values()))} weights from {len(choices):,} mentions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds gum/GUM_*.conllu.gz and litbank/*.conll.gz")
    parser.add_argument("--cache", type=Path, help="as for benchmarks.quality.raw_text")
    arguments = parser.parse_args()
    documents = []
    for genre in OPEN_GENRES:
        for split in SPLITS[:1] if genre in GENRES else SPLITS:  # the figures come from the other half of `GENRES`
            for gold, raw in parsed(arguments.data, genre, split, arguments.cache):
                documents += [gold, with_gold_chains(list(map(mended, raw)), gold)]
    refit(documents, litbank(arguments.data, "development")[0])


if __name__ == "__main__":
    main()
