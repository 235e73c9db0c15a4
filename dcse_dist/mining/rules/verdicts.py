"""Which rules the corpus attests, of what kind, and how strongly. docs/rules.md gives the reasons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.phrases import phrases
from dcse_dist.events.syntax import OBJECT
from dcse_dist.mining.chance import binomial_tail, false_shares, sign_test
from dcse_dist.mining.discoveries import Counts, Order, discover, figures
from dcse_dist.mining.rules import EITHER_ORDER, HOLDS, MIN_DOCUMENTS, RESTATEMENT, SEQUENCE, WORDS
from dcse_dist.mining.rules.background import background_verdicts
from dcse_dist.mining.rules.containment import find, text_keys
from dcse_dist.mining.rules.evidence import rule_ids
from dcse_dist.mining.rules.families import Meaning, family_heads, meanings
from dcse_dist.mining.rules.proposals import Catalogue
from dcse_dist.mining.votes import Totals, cells_of, counts_of, events_of
from dcse_dist.runtime.store.schemas import RULES, SIDES
from dcse_dist.significance import MOST_Q

_BARE, _TYPE, _OTHER = range(3)  # classes of subtrees, whose rules are judged apart
_DISCOUNTS = {SEQUENCE: 1.0, EITHER_ORDER: 0.7, RESTATEMENT: 0.4}
_OBJECTS_DISCOUNT = 0.7  # things are objects all their lives, so any two such events go together somewhat
_OF_HEARSAY = 0.25  # the power of the share of a rule's support that is facts and no copies
_LARGE = (300_000, 600_000)  # pairs. Beyond each, a rule needs one more group: rarer ones seldom recur in other text.
_WORD_P, _MOSTLY = 0.05, 0.8
_MOST_WORDS = 2  # beside the verbs, unless they are of event types. A rule with more is mostly one retold sentence.
_KEYS = ["x", "y"]  # the two subtrees' places in the catalogue
VERDICTS = pa.schema(
    [
        *dict.fromkeys(_KEYS, pa.int64()).items(),
        *map(RULES.field, ("rule_id", "x_event", "y_event", "x_phrase", "y_phrase", "shares_word", "family")),
        *map(RULES.field, ("kind", "strength", "q_value", "order_q", "background", "background_q", "background_kind")),
    ]
)


@dataclass(frozen=True)
class Judge:
    catalogue: Catalogue
    is_type: np.ndarray  # for each of its subtrees
    totals: Totals
    cells: pa.Table  # the candidates, in order, and those of the background's rules
    subtrees: pa.Table  # of their events
    separator: str
    is_log: bool
    order: Order

    def verdicts(self, background: pa.Table) -> pa.Table:
        """As `VERDICTS`, for the attested rules, the background's that have a verdict, and the other candidates."""
        tested = self._of_background(background)
        own = self._of_log() if self.is_log else self._own()
        rules = own.join(tested, _KEYS, join_type="full outer", use_threads=False)
        rules = rules.sort_by([(name, "ascending") for name in _KEYS])
        counts = counts_of(self.cells, *(rules[name].to_numpy() for name in _KEYS))
        q, order_q = (rules[name].fill_null(1).to_numpy() for name in ("q_value", "order_q"))
        attested, holds = q <= MOST_Q, np.asarray(pc.equal(rules["background"], HOLDS).fill_null(False))
        kinds = np.where((attested | holds) & (order_q <= MOST_Q), SEQUENCE, EITHER_ORDER)
        kinds = np.where(self._each(counts, lambda x, y: x.restates(y) or x.echoes(y)), RESTATEMENT, kinds)
        weights = np.where(self._each(counts, lambda x, y: x.slot == y.slot == OBJECT), _OBJECTS_DISCOUNT, 1)
        weights *= np.array([_DISCOUNTS[kind] for kind in kinds])
        weights *= (counts["n_happened"] / np.maximum(counts["support"], 1)) ** _OF_HEARSAY
        strengths = attested * weights * np.log(np.maximum(figures(counts, self.totals, self.order)["lift_low"], 1))
        columns = {name: rules[name] for name in rules.column_names}
        columns |= {"q_value": q, "order_q": order_q, "kind": kinds, "strength": strengths}
        columns["shares_word"] = self._each(counts, Meaning.shares_word)
        worded = pa.array(phrases(self.subtrees), pa.string()) if self.separator == WORDS else self.subtrees["event"]
        for side in SIDES:
            rows = self.rows[counts[side]]
            columns[f"{side}_event"] = self.subtrees["event"].take(rows)
            columns[f"{side}_phrase"] = pc.if_else(attested | rules["background"].is_valid(), worded.take(rows), None)
        columns["rule_id"] = ids = rule_ids(columns["x_event"], columns["y_event"])
        ranking = np.lexsort((-counts["support"], -strengths))
        heads = np.array(family_heads(self._meant(counts["x"][ranking], counts["y"][ranking]), attested.sum()), int)
        columns["family"] = ids.take(ranking[heads][np.argsort(ranking)])
        return pa.table({name: columns[name] for name in VERDICTS.names}, VERDICTS)

    def _own(self) -> pa.Table:
        """Each candidate in its likelier order, with its `q_value` and `order_q`."""
        counts = self.order.oriented(self.cells)
        differ = ~self._each(counts, Meaning.echoes)
        telling = differ & ~self._each(counts, lambda x, y: x.says_little or y.says_little)
        rows, shorter = self._with_a_word_less(counts)
        longer = {name: values[rows] for name, values in counts.items()}
        concise = np.bincount(rows[~self._word_matters(longer, shorter)], minlength=len(differ)) == 0
        eligible = differ & concise & (counts["n_happened"] >= MIN_DOCUMENTS)
        eligible &= figures(counts, self.totals, self.order)["lift_low"] > 1
        classes = np.where(self.catalogue.is_bare, _BARE, np.where(self.is_type, _TYPE, _OTHER))
        fewest = MIN_DOCUMENTS + np.searchsorted(_LARGE, self.totals.groups["count"].to_numpy().sum())
        q = np.where(telling & (counts["support"] >= fewest), discover(counts, eligible, classes, self.totals), 1)
        # "X fall -> X die" is only a fragment if nearly all its cases are of "X fall ill -> X die".
        explains = ((q <= MOST_Q) | concise & ~differ)[rows] & (longer["n_happened"] >= _MOSTLY * shorter["n_happened"])
        q[np.isin(self.cells["cell"], cells_of(shorter["x"], shorter["y"])[explains])] = 1
        order_q = self.order.q_values(counts, telling, self.totals)
        table = pa.table({"x": counts["x"], "y": counts["y"], "q_value": q, "order_q": order_q})
        return table.filter((q < 1) | (order_q < 1))

    def _of_log(self) -> pa.Table:
        """As `_own`. The clock gives the order, so each direction is a rule of its own, with one activity second.

        Among so many attributes some always seem to matter, so each must beat its shorter rule by as much as chance.
        """
        first, second = events_of(self.cells["cell"].to_numpy())
        x, y = np.unique([np.append(first, second), np.append(second, first)], axis=1)
        bare, totals = self.catalogue.is_bare, self.totals
        tested = self.is_type[x] & bare[y]
        counts = counts_of(self.cells, x := x[tested], y := y[tested])
        p = totals.chance.p_value(counts["votes"], totals.levels(x, y))
        rows, shorter = self._with_a_word_less(counts)
        np.maximum.at(p, rows, self._word_p({name: values[rows] for name, values in counts.items()}, shorter))
        p[(counts["n_happened"] < MIN_DOCUMENTS) | (figures(counts, totals, self.order)["lift_low"] <= 1)] = 1
        q = np.ones(len(p))
        for among in (bare, self.is_type & ~bare):  # each half may have flukes
            q[among[x]] = false_shares(2 * p[among[x]] * among.sum() * bare.sum())
        order_q = false_shares(sign_test(counts["cued"], counts["cued_against"]) * len(p))
        order_q = np.where(bare[x], np.where(counts["cued"] > counts["cued_against"], order_q, 1), q)
        return pa.table({"x": x, "y": y, "q_value": q, "order_q": order_q}).filter(q < 1)

    def _with_a_word_less(self, counts: Counts) -> tuple[np.ndarray, Counts]:
        """For each word that one of the rules can lose: that rule's row, and the counts of what remains."""
        keys, (x, y) = self.catalogue.keys, (counts[side] for side in SIDES)
        (x_rows, x_less), (y_rows, y_less) = (self.catalogue.one_word_less(keys[side]) for side in (x, y))
        x, y = np.concatenate([find(keys, x_less), x[y_rows]]), np.concatenate([y[x_rows], find(keys, y_less)])
        return np.concatenate([x_rows, y_rows]), counts_of(self.cells, x, y)

    def _word_matters(self, longer: Counts, shorter: Counts) -> np.ndarray:
        """Whether the longer rule has more of the shorter one's cases than its event has of the shorter event's.

        A word that DCSE mostly keeps may also just be the usual one. Two event types that are no candidate are near
        chance, so the word makes all the difference; but other subtrees may not have been counted at all.
        """
        x, y = (shorter[side] for side in SIDES)
        cases, trials = longer["n_happened"], np.maximum(longer["n_happened"], shorter["n_happened"])
        are_types = self.is_type[longer["x"]] & self.is_type[longer["y"]]
        adds = self._word_p(longer, shorter) < _WORD_P
        known = find(self.cells["cell"].to_numpy(), cells_of(x, y)) >= 0
        words = self.catalogue.sizes[longer["x"]] + self.catalogue.sizes[longer["y"]]
        matters = np.where(known, adds | are_types & (cases >= _MOSTLY * trials), self.is_type[x] & self.is_type[y])
        return np.asarray(matters & ((words <= _MOST_WORDS) | are_types | (self.separator != WORDS)))

    def _word_p(self, longer: Counts, shorter: Counts) -> np.ndarray:
        """The chance of so many cases if the word were of no account; 0 where the shorter rule is no candidate."""
        totals = self.totals
        lifts = totals.chance.lifts(shorter["votes"], totals.levels(shorter["x"], shorter["y"]))[0]
        own, theirs = (totals.chance.expected(lifts * totals.rates(r["x"], r["y"])) for r in (longer, shorter))
        cases, trials = longer["n_happened"], shorter["n_happened"]
        return np.asarray(
            binomial_tail(cases, np.maximum(cases, trials), own / np.maximum(theirs, 1e-300)) * (trials > 0)
        )

    def _of_background(self, rules: pa.Table) -> pa.Table:
        """Those with a verdict. One without an order stands as its two events do here."""
        x, y = (find(self.catalogue.keys, rules[f"{side}_key"].to_numpy()) for side in SIDES)
        verdicts = background_verdicts(rules, counts_of(self.cells, x, y), self.totals, self.order)
        own = self.order.oriented(self.cells)
        turned = np.append(own["x"], -1)[find(self.cells["cell"].to_numpy(), cells_of(x, y))] == y
        turned &= np.asarray(pc.not_equal(rules["kind"], SEQUENCE))
        columns = {"x": np.where(turned, y, x), "y": np.where(turned, x, y), "background_kind": rules["kind"]}
        table = pa.table(columns | {"background": pa.array(verdicts["background"], pa.string())})
        return table.append_column("background_q", [verdicts["background_q"]]).drop_null()

    @cached_property
    def rows(self) -> np.ndarray:
        """For each subtree of the catalogue, its row in `subtrees`, or -1."""
        rows = np.full(len(self.catalogue.keys), -1)
        rows[find(self.catalogue.keys, text_keys(self.subtrees["event"], self.separator))] = range(len(self.subtrees))
        return rows

    @cached_property
    def _meanings(self) -> list[Meaning]:
        return list(meanings(self.subtrees).values())

    def _meant(self, x: np.ndarray, y: np.ndarray) -> Sequence[tuple[Meaning, Meaning]]:
        return [(self._meanings[a], self._meanings[b]) for a, b in zip(self.rows[x], self.rows[y], strict=True)]

    def _each(self, counts: Counts, test: Callable[[Meaning, Meaning], bool]) -> np.ndarray:
        return np.array([test(x, y) for x, y in self._meant(counts["x"], counts["y"])], bool)
