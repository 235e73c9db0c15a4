"""The greedy search of spaCy's dependency parser, compiled, with the weights of its model.

The moves are those of the non-monotonic arc-eager system (Honnibal and Johnson 2015), with one more that
marks the start of a sentence. spaCy's own loop spends most of its time around the arithmetic, not in it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dcse_dist.parsing.fast_spacy.affine import Floats, affine
from dcse_dist.runtime.compiled import compiled, inlined

_KINDS = "SDLRB"  # the first letters of spaCy's names for the moves
_SHIFT, _REDUCE, _LEFT, _RIGHT, _BREAK = range(len(_KINDS))


class ArcFinder:
    def __init__(self, parser: Any) -> None:
        narrow = parser.model.get_ref("tok2vec").layers[-1]
        lower, upper = parser.model.get_ref("lower"), parser.model.get_ref("upper")
        self._narrow = narrow.get_param("W").copy(), narrow.get_param("b").copy()
        slots, _, _, inputs = lower.get_param("W").shape  # (slot, unit, maxout piece, input)
        self._weights = (
            lower.get_param("W").swapaxes(1, 2).reshape(-1, inputs).copy(),
            lower.get_param("pad")[0].swapaxes(1, 2).reshape(slots, -1).copy(),
            lower.get_param("b").T.flatten(),
            upper.get_param("W").T.copy(),
            upper.get_param("b").copy(),
        )
        self._kinds = np.array([_KINDS.index(name[0]) for name in parser.move_names])
        # A label such as "prep||dobj" stands for a crossing arc. The last is for words that get no head.
        self.labels = [*(name.partition("-")[2] for name in parser.move_names), "ROOT"]

    def find(self, vectors: Floats, bounds: list[int]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each token's head, as an offset that is 0 at a root, and its index in `labels`."""
        tokens = affine(vectors, *self._narrow)
        offsets, moves = np.zeros(len(vectors), np.int64), np.full(len(vectors), len(self._kinds))
        _search(tokens, np.array(bounds), *self._weights, self._kinds, offsets, moves)
        return offsets, moves


@compiled
def _search(
    tokens: Floats,
    bounds: np.ndarray,
    lower: Floats,  # (slot and unit, input): what a token adds to the hidden layer in each slot
    empty: Floats,  # (slot, unit): what an empty slot adds
    hidden_bias: Floats,
    upper: Floats,  # (unit, move)
    upper_bias: Floats,
    kinds: np.ndarray,
    offsets: np.ndarray,
    moves: np.ndarray,
) -> None:
    size = len(tokens)
    no_bias = np.zeros(len(lower), np.float32)
    # The last item of each, which index -1 reaches, stands for no word.
    left_child, right_child, right_sibling = np.full(size + 1, -1), np.full(size + 1, -1), np.full(size + 1, -1)
    opens, returned = np.zeros(size + 1, np.bool_), np.zeros(size + 1, np.bool_)
    stack, buffer = np.full(size + 3, -1), np.full(size + 2, -1)  # both grow upward from items that are no word
    slots, allowed = np.empty(len(empty), np.int64), np.empty(len(_KINDS), np.bool_)
    hidden, scores = np.empty_like(hidden_bias), np.empty_like(upper_bias)

    for passage in range(len(bounds) - 1):
        start, end = bounds[passage], bounds[passage + 1]
        terms = affine(tokens[start:end], lower, no_bias)
        top, front = 2, 1
        for word in range(end - 1, start - 1, -1):
            front += 1
            buffer[front] = word
        while stack[top] >= 0 or buffer[front] >= 0:
            s0, b0, b1 = stack[top], buffer[front], buffer[front - 1]
            allowed[_SHIFT] = s0 < 0 or (b1 >= 0 and not opens[b0] and not returned[b0])
            allowed[_REDUCE] = s0 >= 0
            allowed[_LEFT] = allowed[_RIGHT] = s0 >= 0 and b0 >= 0 and not opens[b0]
            allowed[_BREAK] = b1 >= 0 and b1 == b0 + 1 and not opens[b1]

            slots[0], slots[1], slots[2], slots[3], slots[4] = b0, b1, s0, stack[top - 1], stack[top - 2]
            slots[5], slots[6], slots[7] = left_child[b0], left_child[s0], right_child[s0]
            _score(terms, start, slots, empty, hidden_bias, upper, upper_bias, hidden, scores)
            move, best = -1, np.float32(0)
            for other in range(len(kinds)):
                if (move < 0 or scores[other] > best) and allowed[kinds[other]]:
                    move, best = other, scores[other]

            kind = kinds[move]
            if kind == _BREAK:
                opens[b1] = True
            elif kind == _LEFT:
                if offsets[s0]:  # it leaves the head that it had
                    right_child[s0 + offsets[s0]] = right_sibling[s0]
                offsets[s0], moves[s0], left_child[b0], returned[b0] = b0 - s0, move, s0, False
                top -= 1
            elif kind == _REDUCE:
                top -= 1
                if not offsets[s0] and stack[top] >= 0:  # back to the buffer, to find a head
                    front += 1
                    buffer[front], returned[s0] = s0, True
            else:
                if kind == _RIGHT:
                    offsets[b0], moves[b0], right_sibling[b0], right_child[s0] = s0 - b0, move, right_child[s0], b0
                top, front = top + 1, front - 1
                stack[top] = b0


@inlined
def _score(
    terms: Floats,
    start: int,
    slots: np.ndarray,
    empty: Floats,
    hidden_bias: Floats,
    upper: Floats,
    upper_bias: Floats,
    hidden: Floats,
    scores: Floats,
) -> None:
    for unit in range(len(hidden)):
        hidden[unit] = hidden_bias[unit]
    for slot in range(len(slots)):
        word = slots[slot]
        term = empty[slot] if word < 0 else terms[word - start, slot * len(hidden) :]
        for unit in range(len(hidden)):
            hidden[unit] += term[unit]
    units = len(upper)
    second = hidden[units:]
    for unit in range(units):
        hidden[unit] = max(hidden[unit], second[unit])
    for move in range(len(scores)):
        scores[move] = upper_bias[move]
    for unit in range(0, units, 4):  # four at once, or loading and storing the sums would cost most
        a, b, c, d = hidden[unit], hidden[unit + 1], hidden[unit + 2], hidden[unit + 3]
        for move in range(len(scores)):
            scores[move] += (
                a * upper[unit, move]
                + b * upper[unit + 1, move]
                + c * upper[unit + 2, move]
                + d * upper[unit + 3, move]
            )
