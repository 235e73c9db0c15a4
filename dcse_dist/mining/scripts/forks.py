"""Learning where a story forks: two events that each follow a third, and seldom both do."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.chance import binomial_tail, false_shares
from dcse_dist.mining.rules import MOST_Q
from dcse_dist.mining.scripts.links import Links
from dcse_dist.mining.scripts.repertoire import MOST_EVENTS
from dcse_dist.mining.scripts.timelines import Timelines
from dcse_dist.model.features.vocabulary import add_counts
from dcse_dist.runtime.store.schemas import FORKS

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
    singles = counted.filter((pc.field("first") == pc.field("second")) & (pc.field("first") != _ANY))
    firsts = singles.select(["after", "first", "count"]).rename_columns({"count": "n_first"})
    seconds = singles.select(["after", "second", "count"]).rename_columns({"count": "n_second"})
    forks = firsts.join(seconds, "after", use_threads=False).filter(pc.field("first") < pc.field("second"))
    forks = forks.sort_by([(name, "ascending") for name in ("after", "first", "second")])
    after, first, second, n_first, n_second = (forks[name].to_numpy() for name in FORKS.names[:5])
    n_after = np.array([counts[event, _ANY, _ANY] for event in after.tolist()], np.int64)
    n_both = np.array(
        [counts.get(key, 0) for key in zip(after.tolist(), first.tolist(), second.tolist(), strict=True)], np.int64
    )
    shares = _RARER * n_second / n_after
    tested, q = n_first * shares >= _FEWEST_EXPECTED, np.ones(len(forks))
    q[tested] = false_shares((1 - binomial_tail(n_both + 1, n_first, shares))[tested] * tested.sum())
    names = [links.events["event"].take(numbers) for numbers in (after, first, second)]
    return pa.table([*names, n_first, n_second, n_both, n_after, q], schema=FORKS).filter(q <= MOST_Q)
