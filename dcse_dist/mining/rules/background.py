"""Testing a large corpus's rules on this one. They are few, so a handful of cases is evidence."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.chance import binomial_tail, q_among, q_values
from dcse_dist.mining.discoveries import Counts, Order, listed_flukes, p_values
from dcse_dist.mining.rules import HOLDS, LACKS, MIN_DOCUMENTS, RESTATEMENT, REVERSES, SEQUENCE
from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.mining.rules.subtrees import events_in, read_subtrees
from dcse_dist.mining.votes import Totals
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import RULES, SUBTREES
from dcse_dist.significance import MOST_Q

_COLUMNS = ["x_event", "y_event", "kind", "lift_low"]


class Background(NamedTuple):
    rules: pa.Table = RULES.empty_table().select(_COLUMNS)
    subtrees: pa.Table = SUBTREES.empty_table()

    @classmethod
    def read(cls, folder: Folder) -> "Background":
        """Its attested rules, each two events once. Before lifts had bounds, the strength was about their logarithm."""
        rules = strongest_rules(folder).filter(pc.field("kind") != RESTATEMENT)
        low = pc.coalesce(rules["lift_low"], pc.exp(rules["strength"]))
        rules = rules.drop_columns("lift_low").append_column("lift_low", low).select(_COLUMNS)
        firsts = {frozenset((row["x_event"], row["y_event"])): row for row in reversed(rules.to_pylist())}
        rules = pa.Table.from_pylist(list(firsts.values()), rules.schema)
        return cls(rules, read_subtrees(folder, events_in(rules).to_pylist(), ()))


def background_verdicts(rules: pa.Table, counts: Counts, totals: Totals, order: Order) -> Mapping[str, np.ndarray]:
    """The columns `background` and `background_q` for the background's rules, whose `counts` here are given."""
    ordered, (votes, against) = np.asarray(pc.equal(rules["kind"], SEQUENCE)), order.votes(counts)
    flukes = listed_flukes(totals, counts["x"], counts["y"], MIN_DOCUMENTS)
    tests = {
        REVERSES: q_among(ordered & (votes + against >= 5), binomial_tail(against, votes + against, 0.5)),
        HOLDS: q_values(p_values(counts, totals, MIN_DOCUMENTS), flukes),
        LACKS: _lacking(rules["lift_low"].to_numpy(), counts, totals),
    }
    found = [q <= MOST_Q for q in tests.values()]
    verdicts = np.array([*tests, None])[np.select(found, range(len(tests)), len(tests))]
    return {"background": verdicts, "background_q": np.select(found, list(tests.values()), np.nan)}


def _lacking(lifts: np.ndarray, counts: Counts, totals: Totals) -> np.ndarray:
    """The q of so few votes if the rule had at least its lift in the background. One that is above chance has 1."""
    x, y, votes, chance = counts["x"], counts["y"], counts["either_votes"], totals.chance
    levels = totals.either_levels(x, y)
    shares = chance.share_at(levels, lifts * totals.rates(x, y) + totals.rates(y, x))
    q = q_among(shares * chance.groups >= MIN_DOCUMENTS, 1 - binomial_tail(votes + 1, chance.groups, shares))
    # Copies have no vote, and yet a corpus that has many does not lack the rule.
    copies = counts["either_support"] > 2 * counts["either_happened"]
    return np.where((votes <= chance.shares[levels] * chance.groups) & ~copies, q, 1)
