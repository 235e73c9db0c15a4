"""Which cells are beyond chance, and which of those have an order. docs/rules.md gives the reasons."""

from collections.abc import Mapping
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.mining.chance import LEVELS, P_VALUES, STEPS, order_q_values, q_values, sign_test
from dcse_dist.mining.rules import MIN_DOCUMENTS
from dcse_dist.mining.votes import FACTS, REST, Totals, counts_of, events_of
from dcse_dist.significance import MOST_Q

Counts = Mapping[str, np.ndarray]  # as `counts_of` gives them
_SUGGESTS = 0.02  # the p-value at which the pairs that are no facts put a cell among the few likely ones
_GO_TOGETHER = 0.01  # and at which a cell's order is tested
_BANDS = (MIN_DOCUMENTS, 5, 10)  # of votes
_TIERS = (30, 300)  # of bare events, by the sides of pairs that have them
_FEWEST_ORDER_VOTES = 6  # no fewer can reach p < 0.05
_DATED_SHARE = 0.005  # of the pairs. News has twice that, and stories next to none.
BY_CUES = "order judged by cues"  # among the report stage's counts, if `Order.by_text` is false


def worth_judging(cells: pa.Table, totals: Totals) -> np.ndarray:
    """Flags the *candidates*: those of the cells that any test below could take."""
    often = np.flatnonzero(np.maximum(cells["either_votes"], cells["n_happened"]) + cells["rest_votes"] >= 2)
    flags, (x, y) = np.zeros(len(cells), bool), events_of(cells["cell"].to_numpy()[often])
    forward, backward = counts_of(cells, x, y), counts_of(cells, y, x)
    p = np.minimum(p_values(forward, totals), p_values(backward, totals))
    flags[often] = (p <= P_VALUES[-1]) | _is_suggested(forward, totals)
    return flags


def p_values(counts: Counts, totals: Totals, fewest_either: int = _BANDS[1]) -> np.ndarray:
    """The lesser of two: for the votes in this order, and for those in either, if there are enough."""
    own = totals.chance.p_value(counts["votes"], totals.levels(counts["x"], counts["y"]))
    either = np.where(counts["either_votes"] >= fewest_either, _either_p(counts, totals), 1)
    return np.asarray(np.minimum(np.where(counts["votes"] >= MIN_DOCUMENTS, own, 1), either))


def _either_p(counts: Counts, totals: Totals) -> np.ndarray:
    return totals.chance.p_value(counts["either_votes"], totals.either_levels(counts["x"], counts["y"]))


def _is_suggested(counts: Counts, totals: Totals) -> np.ndarray:
    levels = totals.either_levels(counts["x"], counts["y"], REST)
    return np.asarray((counts["rest_votes"] >= 2) & (totals.rest.p_value(counts["rest_votes"], levels) <= _SUGGESTS))


def discover(counts: Counts, eligible: np.ndarray, classes: np.ndarray, totals: Totals) -> np.ndarray:
    """The q-value of each candidate; 1 where it is not `eligible`. `classes` has each event's, and 0 for a bare one.

    Chance makes far more flukes of some classes, of rare events, and of few votes. So each such *stratum* is judged
    apart, against all ways to pair its events. So are the cells that the rest of the pairs suggest, against themselves.
    """
    p, q, suggested = p_values(counts, totals), np.ones(len(eligible)), _is_suggested(counts, totals)
    classes = np.where(classes, classes + len(_TIERS), np.searchsorted(_TIERS, totals.margins[FACTS].sum(axis=0)))
    sides = np.sort([classes[counts["x"]], classes[counts["y"]]], axis=0)
    votes = np.where(p == _either_p(counts, totals), counts["either_votes"], counts["votes"])
    bands = np.searchsorted(_BANDS, votes, side="right") - 1
    flukes, strata = [*map(totals.chance.flukes, _BANDS), np.zeros(1)], 1
    for low, high in combinations_with_replacement(np.unique(classes), 2):
        ways = sum(_ways(totals, classes == x, classes == y) for x, y in {(low, high), (high, low)})
        for band in range(len(_BANDS) if np.any(ways) else 0):
            rows = eligible & ~suggested & (sides[0] == low) & (sides[1] == high) & (bands == band)
            # Half as many tests, at twice the rate, are of either order.
            q[rows] = q_values(
                p[rows], (ways + np.roll(ways, -STEPS) / 2 * (band > 0)) @ (flukes[band] - flukes[band + 1])
            )
            strata += 1
    rows = eligible & suggested
    q[rows] = q_values(p[rows], listed_flukes(totals, counts["x"][suggested], counts["y"][suggested]))
    # Where there is nothing to find, each stratum would otherwise have a chance of its own to find something.
    return np.asarray(np.clip(q, min(q.min(initial=1) * strata, 1), 1))


def _ways(totals: Totals, x_events: np.ndarray, y_events: np.ndarray) -> np.ndarray:
    """At each level, the number of ways to pair these events."""
    often = totals.margins[FACTS] >= MIN_DOCUMENTS
    shares = (totals.shares[FACTS, side, :-1][own & often[side]] for side, own in enumerate((x_events, y_events)))
    x, y = (np.bincount(np.rint(-STEPS * np.log2(own)).astype(int), minlength=LEVELS) for own in shares)
    return np.convolve(x, y)[:LEVELS]


def listed_flukes(totals: Totals, x: np.ndarray, y: np.ndarray, fewest_either: int = _BANDS[1]) -> np.ndarray:
    """For `q_values`, where the tests are of these cells alone."""
    directed, either = np.append(totals.levels(x, y), totals.levels(y, x)), totals.either_levels(x, y)
    tests = ((directed, MIN_DOCUMENTS), (either, fewest_either))
    return np.sum([np.bincount(own, minlength=LEVELS) @ totals.chance.flukes(fewest) for own, fewest in tests], axis=0)


class Order(NamedTuple):
    """How the groups' votes on an order are counted."""

    by_text: bool  # whether the order of telling counts even where no cue agrees with it

    @classmethod
    def of(cls, counts: Counts, dated: float) -> "Order":
        """It does unless the corpus is like news: the cues often contradict it, or dates order many of its pairs."""
        cued, against = counts["cued"], counts["cued_against"]
        known = (sign_test(cued, against) <= MOST_Q) & (counts["told"] != counts["told_against"])
        agree = ((cued > against) == (counts["told"] > counts["told_against"]))[known]
        return cls(bool(dated < _DATED_SHARE and 3 * agree.sum() >= 2 * len(agree)))

    def votes(self, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
        """For the order and against it. Where the cues clearly favour one order, the text cannot outvote them."""
        cued, against = counts["cued"], counts["cued_against"]
        told, told_against = counts["told"], counts["told_against"]
        agreement = np.sign(cued - against) * np.sign(told - told_against)
        unclear = abs(cued - against) < 2 * np.sqrt(np.maximum(cued + against, 1))
        trusted = (agreement > 0) | self.by_text & (unclear | (agreement == 0))
        return cued + trusted * told, against + trusted * told_against

    def oriented(self, cells: pa.Table) -> dict[str, np.ndarray]:
        """The counts of each cell in its likelier order: that of the votes if they are clear, else the commoner."""
        first, second = events_of(cells["cell"].to_numpy())
        counts = counts_of(cells, first, second)
        votes, against = self.votes(counts)
        commoner = 2 * (counts["support"] - counts["n_reversed"]) + np.sign(counts["votes"] - counts["votes_reversed"])
        forward = np.where(sign_test(votes, against) <= MOST_Q, votes > against, commoner >= 0)
        return counts_of(cells, np.where(forward, first, second), np.where(forward, second, first))

    def q_values(self, counts: Counts, eligible: np.ndarray, totals: Totals) -> np.ndarray:
        """Of the claim that each has the order in which it is given.

        The cells to test are chosen without regard to order. Otherwise a lopsided fluke would choose itself.
        """
        votes, against = self.votes(counts)
        rows = eligible & (votes + against >= _FEWEST_ORDER_VOTES) & (_either_p(counts, totals) <= _GO_TOGETHER)
        leads = (votes > against) & (sign_test(votes, against) <= MOST_Q)
        return np.where(leads, order_q_values(rows, votes, against), 1)


def figures(counts: Counts, totals: Totals, order: Order) -> dict[str, np.ndarray]:
    """The columns that rules and links have in common, as far as they need no test."""
    levels = totals.levels(counts["x"], counts["y"])
    columns = dict(zip(("lift", "lift_low", "lift_high"), totals.chance.lifts(counts["votes"], levels), strict=True))
    columns |= dict(zip(("n_in_order", "n_against"), order.votes(counts), strict=True))
    columns |= {name: counts[name] for name in ("support", "n_reversed", "n_happened", "wait")}
    return columns | {"expected": totals.chance.expected(totals.rates(counts["x"], counts["y"]))}
