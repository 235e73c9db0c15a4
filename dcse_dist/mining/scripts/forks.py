"""Learning where a story forks: two events that each follow a third, and seldom both do."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.chance import binomial_tail, q_among
from dcse_dist.mining.scripts.links import Links
from dcse_dist.mining.scripts.repertoire import MOST_EVENTS
from dcse_dist.mining.scripts.timelines import Timelines
from dcse_dist.model.features.vocabulary import add_counts
from dcse_dist.runtime.store.schemas import FORKS
from dcse_dist.significance import MOST_Q

_MOST_SEQUELS = 12  # of an event: its commonest
_ANY = -1  # in place of a sequel
_RARER = 0.5  # than by chance, at least: two events that merely compete for the next five steps are a little rarer
_FEWEST_EXPECTED = 3


def sequels(links: Links) -> np.ndarray:
    """Each event that surely follows another, as earlier * MOST_EVENTS + later."""
    arrows = links.arrows.multiply(links.matrix("support")).multiply(~links.says_little).tocoo()
    order = np.lexsort((-arrows.data, arrows.row))
    earlier, later = arrows.row[order].astype(np.int64), arrows.col[order]
    ranks = np.arange(len(order)) - np.searchsorted(earlier, earlier)
    return np.asarray((earlier * MOST_EVENTS + later)[(ranks < _MOST_SEQUELS) & (arrows.data[order] > 0)])


def count_sequels(timelines: Timelines, wanted: np.ndarray) -> pa.Table:
    """The `count` of events `after` that have the sequels `first` and `second`, which may be the same, or `_ANY`."""
    places, earlier, later = timelines.links
    rows, next_rows = (side[places] for side in timelines.near)
    facts = timelines.happened[rows] & timelines.happened[next_rows]
    later = np.where(np.isin(earlier * MOST_EVENTS + later, wanted), later, _ANY)
    cases = pa.table({"row": rows[facts], "after": earlier[facts], "first": later[facts]})
    cases = pa.concat_tables([cases, cases.set_column(2, "first", [np.full(len(cases), _ANY)])])
    cases = cases.group_by(cases.column_names, use_threads=False).aggregate([])
    both = cases.join(cases.rename_columns({"first": "second"}), ["row", "after"], use_threads=False)
    both = both.filter(pc.field("first") <= pc.field("second")).drop_columns("row")
    return add_counts([both.append_column("count", [np.ones(len(both), np.int64)])])


def find_forks(links: Links, counted: pa.Table) -> pa.Table:
    """Rows of `forks/`, from the sum of `count_sequels`."""
    counts = {(row["after"], row["first"], row["second"]): row["count"] for row in counted.to_pylist()}
    followers = defaultdict[int, list[int]](list)
    for after, first, second in sorted(counts):
        followers[after] += [first] * (first == second != _ANY)
    triples = [(after, *two) for after, own in followers.items() for two in combinations(own, 2)]
    tallies = [
        [counts.get(key, 0) for key in ((a, b, b), (a, c, c), (a, b, c), (a, _ANY, _ANY))] for a, b, c in triples
    ]
    n_first, n_second, n_both, n_after = np.array(tallies, np.int64).reshape(-1, 4).T
    shares = _RARER * n_second / n_after
    q = q_among(n_first * shares >= _FEWEST_EXPECTED, 1 - binomial_tail(n_both + 1, n_first, shares))
    names = [links.events["event"].take(numbers) for numbers in np.array(triples, np.int64).reshape(-1, 3).T]
    return pa.table([*names, n_first, n_second, n_both, n_after, q], schema=FORKS).filter(q <= MOST_Q)
