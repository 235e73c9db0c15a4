"""Choose among the actors that a pronoun or a noun may refer to, by the weights of their clues.

The weights are log odds. `tools/coreference_weights.py` writes them; run it again after changing a clue.
"""

import json
from collections import defaultdict
from importlib.resources import files
from operator import mul

from dcse_dist.parsing.coreference.actors import Actor

# An actor, the names of the clues that hold of it, and the logarithm of each of `MEASURES`.
Candidate = tuple[Actor, list[str], tuple[float, float, float, float, float]]
MEASURES = ("sentences back", "words back", "actors back", "salience", "mentions")
NEW = "new"  # the clue of the option to refer to none of them
# The fit counts "new" as right whenever the true antecedent was missed, and so overrates it.
_RELUCTANCE = {"he or she": 1.0, "it": 1.0, "they": 1.0, "noun": 0.5}


class ClueWeights:
    """Those of one sort of mention."""

    def __init__(self, sort: str, table: dict[str, float]) -> None:
        self._weight = defaultdict(float, table).__getitem__
        self._measures = [table.get(measure, 0.0) for measure in MEASURES]
        self._reluctance = _RELUCTANCE[sort]

    def best(self, options: list[Candidate], new: list[str]) -> Actor | None:
        """None if a new actor, whose clues are `new`, is likelier than any."""
        weight, measures = self._weight, self._measures
        best, most = None, sum(map(weight, new)) - self._reluctance
        for actor, clues, values in options:
            total = sum(map(weight, clues), sum(map(mul, measures, values)))
            if total > most:
                best, most = actor, total
        return best


def weights_by_sort(tables: dict[str, dict[str, float]]) -> dict[str, ClueWeights]:
    return {sort: ClueWeights(sort, table) for sort, table in tables.items()}


WEIGHTS_FILE = files("dcse_dist.parsing.coreference") / "weights.json"
WEIGHTS = weights_by_sort(json.loads(WEIGHTS_FILE.read_text("utf-8")))
