"""Narrative cloze: after eight events of one actor, which of five events comes next?"""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.evaluation.baselines import UNSEEN
from dcse_dist.evaluation.intervals import accuracies
from dcse_dist.evaluation.negatives import random_partners
from dcse_dist.evaluation.splits import Layout, Selection
from dcse_dist.events.columns import side_by_side
from dcse_dist.model.scorer import CONTEXT, story_weights
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.executor.sums import join_tables
from dcse_dist.runtime.store.ids import from_hex, mix
from dcse_dist.runtime.store.schemas import EVENT

CHOICES = 5
MOST_QUESTIONS = 4000
_TEST_PAIRS_A_QUESTION = 5  # so that a small test set stays quick
_TREE = [name for name in EVENT.names if name != "text"]


class Questions(NamedTuple):
    events: pa.Table
    stories: np.ndarray  # (n, CONTEXT): rows of `events`, the latest last
    choices: np.ndarray  # (n, CHOICES): the first is right, and the others are other questions' answers
    groups: np.ndarray

    @classmethod
    def of(cls, events: pa.Table, seed: int) -> "Questions":
        """`events` are runs of a story and its next event, end to end. There must be two or more."""
        runs = np.arange(len(events)).reshape(-1, CONTEXT + 1)
        groups, rng = from_hex(events["group_id"])[runs[:, -1]], np.random.default_rng([seed, 2**36])
        wrong = [runs[random_partners(groups, rng), -1] for _ in range(CHOICES - 1)]
        return cls(events.select(_TREE), runs[:, :-1], np.column_stack([runs[:, -1], *wrong]), groups)

    def pairs(self, most: int = 1000) -> list[pa.Table]:
        """Each choice after each event of its story, in tables of the `most` questions."""
        x, y = np.broadcast_arrays(self.stories[:, None], self.choices[:, :, None])
        parts = (slice(first, first + most) for first in range(0, len(x), most))
        return [side_by_side(self.events, x[part].ravel(), y[part].ravel()) for part in parts]

    def measure(self, scores: Mapping[str, np.ndarray], seed: int) -> dict[str, Any]:
        """From each method's scores of the `pairs`."""
        totals = {
            method: _evidence(method, values).reshape(-1, CHOICES, CONTEXT) @ story_weights(CONTEXT)
            for method, values in scores.items()
        }
        accuracy, differences = accuracies(totals, self.groups, "dcse", seed)
        return {"questions": len(self.groups), "accuracy": accuracy, "accuracy_minus_dcse": differences}


def held_out_questions(layout: Layout, seed: int, executor: Executor) -> Questions | None:
    """None under a split by pair, where a story's other pairs were trained on, and where stories are too short."""
    if layout.test[0].split.column != "group_id":
        return None
    share = min(1 / _TEST_PAIRS_A_QUESTION, MOST_QUESTIONS / sum(part.size for part in layout.test))
    if not layout.test[0].folder.exists("events"):
        return None
    (events,) = executor.reduce(partial(_gather, seed, share), layout.test, join_tables, step="cloze")
    return Questions.of(events.combine_chunks(), seed) if len(events) >= CHOICES * (CONTEXT + 1) else None


def story_runs(events: pa.Table, most: int, seed: int) -> np.ndarray:
    """(n, CONTEXT + 1): the rows of successive events of one actor, by the luck of the last one's id."""
    documents, chains = from_hex(events["doc_id"]), events["chain"].to_numpy()
    order = np.lexsort((events["step"].to_numpy(), chains, documents))
    runs = order[np.arange(max(len(order) - CONTEXT, 0))[:, None] + np.arange(CONTEXT + 1)]
    runs = runs[(documents[runs[:, 0]] == documents[runs[:, -1]]) & (chains[runs[:, 0]] == chains[runs[:, -1]])]
    return runs[np.argsort(mix(from_hex(events["event_id"]), seed, 4)[runs[:, -1]], kind="stable")[:most]]


def without_giveaways(events: pa.Table) -> pa.Table:
    """Of runs laid end to end, those whose answer is no part of an event before it, nor one of those of it."""
    places = events.select(["sentence", "root", "indexes"]).to_pylist()

    def is_fair(first: int) -> bool:
        *story, answer = places[first : first + CONTEXT + 1]
        near = (event for event in story if event["sentence"] == answer["sentence"])
        return not any(answer["root"] in event["indexes"] or event["root"] in answer["indexes"] for event in near)

    fair = np.array(list(map(is_fair, range(0, len(places), CONTEXT + 1))), bool)
    return events.filter(np.repeat(fair, CONTEXT + 1))


def _gather(seed: int, share: float, selection: Selection) -> tuple[pa.Table]:
    folder, file = selection.folder, selection.pieces[0].file.replace("pairs/", "events/", 1)
    ids = folder.read_table(file, ["event_id", "doc_id", "group_id", "chain", "step"])
    held_out = np.flatnonzero(selection.split.held_out(ids))
    rows = held_out[story_runs(ids.take(held_out), int(np.ceil(share * selection.size)), seed)].ravel()
    needed, places = np.unique(rows, return_inverse=True)
    return (without_giveaways(folder.read_rows(file, needed, ["group_id", *_TREE]).take(places)),)


def _evidence(method: str, scores: np.ndarray) -> np.ndarray:
    """What a pair adds to its choice. For the two methods that count, a pair never seen adds nothing."""
    if method == "conditional":
        return np.asarray(np.exp(scores))
    return np.where(scores == UNSEEN, 0, scores)
