"""A saved model's view of new events: their labels, the rules and scripts that they match, and their surprise."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.columns import side_by_side
from dcse_dist.mining.merging import Merges
from dcse_dist.mining.rules.containment import changes, spread
from dcse_dist.mining.rules.event_types import TYPES_FILE, Types, label_events
from dcse_dist.mining.rules.matching import Sought, match_pairs
from dcse_dist.mining.scripts.links import Links
from dcse_dist.mining.scripts.occurrences import occurrences
from dcse_dist.model.features.vocabulary import Vocabulary
from dcse_dist.model.fitted import Model
from dcse_dist.model.items import kind_of
from dcse_dist.model.scorer import CONTEXT, link_scores, story_weights
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import actor_ids
from dcse_dist.runtime.store.schemas import SCRIPT_MATCHES
from dcse_dist.runtime.store.tables import read_table

_TREE = ["parents", "words", "labels", "slot", "negated"]
_SLICE_PAIRS = 32_768


@dataclass(frozen=True)
class Knowledge:
    """All that a worker needs, beside the vectors of its events' words."""

    model: Model
    types: Types
    sought: Sought
    repertoire: pa.Table
    steps: list[dict]
    merges: Merges

    @classmethod
    def read(cls, folder: Folder, model: Model) -> "Knowledge":
        links, types = Links.read(folder), Types(**folder.read_arrays(TYPES_FILE))
        steps = read_table(folder, "scripts", ["script_id", "step", "event"])
        repertoire = links.events.filter(pc.is_in(links.events["event"], steps["event"].combine_chunks()))
        merges = Merges.read(folder, kind_of(model.settings.items).separator)
        return cls(model, types, Sought.read(folder, merges.separator), repertoire, steps.to_pylist(), merges)

    def tables(self, events: pa.Table, pairs: pa.Table, vocabulary: Vocabulary) -> dict[str, pa.Table]:
        types = label_events(merged := self.merges.applied(events), self.types, self.merges.separator)
        runs = [
            {name: run[0][name] for name in ("doc_id", "chain")}
            | {"script_id": run[0]["of"]["script_id"], "event_ids": [row["event_id"] for row in run]}
            | {f"{name}s": [row["of"][name] for row in run] for name in ("step", "event")}
            for run in occurrences(merged, types["event"], self.repertoire, self.steps)
        ]
        surprises = pa.array(surprise(self.model, vocabulary, events), from_pandas=True)
        return {
            "events": events.append_column("event", types["event"]).append_column("surprise", surprises),
            "event_types": types,
            "matches": match_pairs(pairs, self.sought, self.merges),
            "script_matches": pa.Table.from_pylist(runs, SCRIPT_MATCHES),
        }


def surprise(model: Model, vocabulary: Vocabulary, events: pa.Table) -> np.ndarray:
    """Minus the weighted mean of each event's scores after its actor's latest ones. NaN for an actor's first."""
    actors = actor_ids(events)
    order = np.lexsort((events["step"].to_numpy(), actors))
    places = np.arange(len(order))
    firsts = np.maximum.accumulate(np.where(changes(actors[order]), places, 0))
    later, earlier = spread(np.maximum(firsts, places - CONTEXT), places)
    weights, trees, scores = story_weights(CONTEXT)[earlier - later], events.select(_TREE), np.zeros(len(later))
    for start in range(0, len(later), _SLICE_PAIRS):
        some = slice(start, start + _SLICE_PAIRS)
        pairs = side_by_side(trees, order[earlier[some]], order[later[some]])
        scores[some] = link_scores(model, vocabulary.used_in(pairs), pairs)
    sums, totals = (np.bincount(order[later], values, len(order)) for values in (weights * scores, weights))
    return np.asarray(-sums / np.where(totals > 0, totals, np.nan))
