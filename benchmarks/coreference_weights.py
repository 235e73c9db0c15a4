"""Refit the weights of the pronoun clues on the development documents, and rewrite their file.

python -m benchmarks.coreference_weights DATA_FOLDER
"""

import argparse
from collections.abc import Collection
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from benchmarks.coreference_data import GENRES, SPLITS, gum, litbank
from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference import weights
from dcse_dist.parsing.coreference.chains import Chain
from dcse_dist.parsing.coreference.discourse import read_discourse
from dcse_dist.parsing.coreference.linker import Linker
from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.coreference.pronouns import candidates
from dcse_dist.parsing.labels import to_universal

# None of these is tested on, so both of their halves serve.
OTHER_GENRES = ("academic", "court", "essay", "interview", "letter", "speech", "textbook", "voyage", "whow")
_RIDGE = 1.0
_ROUNDS = 3  # the choices that a pronoun meets depend on the weights that resolved the ones before it

Choice = list[tuple[dict[str, float], bool]]  # each option's clues, and whether it is right


class _Recorder(Linker):
    """Resolves as usual, and notes each pronoun's options."""

    def __init__(self, gold: list[Sentence], pronouns: Collection[str]) -> None:
        super().__init__()
        self.gold, self.pronouns = gold, pronouns
        self.choices: list[Choice] = []

    def antecedent(self, pronoun: Mention) -> Chain | None:
        if self._gold_chain(pronoun) >= 0 and pronoun.pronoun in self.pronouns:
            options = [
                (clues, self._is_right(pronoun, chain.mentions[-1]))
                for chain, clues in candidates(pronoun, reversed(self._recent))
            ]
            is_new = not any(right for _, right in options)
            self.choices.append([*options, ({f"{pronoun.pronoun}: new": 1.0}, is_new)])
        return super().antecedent(pronoun)

    def _is_right(self, pronoun: Mention, last: Mention) -> bool:
        target = self._gold_chain(pronoun)
        if not last.is_coordination:
            return self._gold_chain(last) == target
        # The gold heads have no room for "Ann and Bo", so its "they" seems to come from nowhere.
        before = [chain for s in self.gold[: pronoun.sentence + 1] for chain in s.entities]
        before = before[: pronoun.position]
        return pronoun.sentence - last.sentence <= 1 and target not in before[-100:]

    def _gold_chain(self, mention: Mention) -> int:
        return self.gold[mention.sentence].entities[mention.word]


def record(document: list[Sentence], pronouns: Collection[str]) -> list[Choice]:
    recorder = _Recorder(document, pronouns)
    recorder.link(*read_discourse(document))
    return recorder.choices


def fit(choices: list[Choice]) -> dict[str, float]:
    """Conditional logit: maximise the probability of picking any right option."""
    options = [option for choice in choices for option in choice]
    names = sorted({name for clues, _ in options for name in clues})
    column = {name: index for index, name in enumerate(names)}
    cells = [(value, row, column[name]) for row, (clues, _) in enumerate(options) for name, value in clues.items()]
    values, rows, columns = zip(*cells, strict=True)
    design = csr_array((values, (rows, columns)))
    right = np.array([is_right for _, is_right in options])
    owner = np.repeat(np.arange(len(choices)), [len(choice) for choice in choices])

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(design @ vector)
        total, good = np.bincount(owner, odds), np.bincount(owner, odds * right)
        gradient = design.T @ (odds / total[owner] - odds * right / good[owner])
        return np.log(total / good).sum() + _RIDGE * vector @ vector, gradient + 2 * _RIDGE * vector

    vector = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 1) + 0.0 for name, weight in zip(names, vector, strict=True)}


def refit(gum_documents: list[list[Sentence]], litbank_documents: list[list[Sentence]]) -> None:
    for _ in range(_ROUNDS):
        choices = [c for document in gum_documents for c in record(document, ("he", "she", "it", "they"))]
        # LitBank marks no things, so its "it" and "they" would teach that those are never things.
        choices += [c for document in litbank_documents for c in record(document, ("he", "she"))]
        fitted = fit(choices)
        weights.WEIGHTS.clear()
        weights.WEIGHTS.update(fitted)
    path = Path(weights.__file__)
    header = path.read_text().partition("WEIGHTS = {")[0]
    table = "".join(f'    "{name}": {weight},\n' for name, weight in fitted.items())
    path.write_text(f"{header}WEIGHTS = {{\n{table}}}\n")
    print(f"{len(fitted)} weights from {len(choices):,} pronouns")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds gum/GUM_*.conllu.gz and litbank/*.conll.gz")
    data = parser.parse_args().data
    parts = [(genre, "development") for genre in GENRES]
    parts += [(genre, split) for genre in OTHER_GENRES for split in SPLITS]
    novels = [[to_universal(sentence) for sentence in novel] for novel in litbank(data, "development")[0]]
    refit([document for genre, split in parts for document in gum(data, genre, split)], novels)


if __name__ == "__main__":
    main()
