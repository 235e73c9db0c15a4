"""Which rules the corpus attests, of what kind, and how strongly. docs/rules.md gives the reasons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.phrases import phrases
from dcse_dist.events.syntax import OBJECT
from dcse_dist.mining.discoveries import Counts, Order, discover, figures
from dcse_dist.mining.rules import EITHER_ORDER, HOLDS, MIN_DOCUMENTS, MOST_Q, RESTATEMENT, SEQUENCE
from dcse_dist.mining.rules.background import background_verdicts
from dcse_dist.mining.rules.containment import find, text_keys
from dcse_dist.mining.rules.evidence import rule_ids
from dcse_dist.mining.rules.families import Meaning, family_heads, meanings
from dcse_dist.mining.rules.proposals import Catalogue
from dcse_dist.mining.votes import Totals, cells_of, counts_of, events_of
from dcse_dist.runtime.store.schemas import RULES, SIDES

_BARE, _TYPE, _OTHER = range(3)  # classes of subtrees, whose rules are judged apart
_DISCOUNTS = {SEQUENCE: 1.0, EITHER_ORDER: 0.7, RESTATEMENT: 0.4}
_OBJECTS_DISCOUNT = 0.7  # things are objects all their lives, so any two such events go together somewhat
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

    @cached_property
    def order(self) -> Order:
        return Order.of(counts_of(self.cells, *events_of(self.cells["cell"].to_numpy())))

    def verdicts(self, background: pa.Table) -> pa.Table:
        """As `VERDICTS`, for the attested rules, the background's that have a verdict, and the other candidates."""
        tested = self._of_background(background)
        rules = self._own().join(tested, _KEYS, join_type="full outer", use_threads=False)
        rules = rules.sort_by([(name, "ascending") for name in _KEYS])
        counts = counts_of(self.cells, *(rules[name].to_numpy() for name in _KEYS))
        q, order_q = (rules[name].fill_null(1).to_numpy() for name in ("q_value", "order_q"))
        attested, holds = q <= MOST_Q, np.asarray(pc.equal(rules["background"], HOLDS).fill_null(False))
        kinds = np.where((attested | holds) & (order_q <= MOST_Q), SEQUENCE, EITHER_ORDER)
        kinds = np.where(self._each(counts, lambda x, y: x.restates(y) or x.echoes(y)), RESTATEMENT, kinds)
        weights = np.where(self._each(counts, lambda x, y: x.slot == y.slot == OBJECT), _OBJECTS_DISCOUNT, 1)
        weights *= np.array([_DISCOUNTS[kind] for kind in kinds])
        strengths = attested * weights * np.log(np.maximum(figures(counts, self.totals, self.order)["lift_low"], 1))
        columns = {name: rules[name] for name in rules.column_names}
        columns |= {"q_value": q, "order_q": order_q, "kind": kinds, "strength": strengths}
        columns["shares_word"] = self._each(counts, Meaning.shares_word)
        worded = pa.array(phrases(self.subtrees), pa.string())
        for side in SIDES:
            rows = self._rows[counts[side]]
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
        own = figures(counts, self.totals, self.order)
        eligible = differ & (counts["n_happened"] >= MIN_DOCUMENTS) & (own["lift_low"] > 1)
        eligible &= ~self._has_needless_word(counts, own["lift_low"])
        classes = np.where(self.catalogue.is_bare, _BARE, np.where(self.is_type, _TYPE, _OTHER))
        q = np.where(telling, discover(counts, eligible, classes, self.totals), 1)
        order_q = self.order.q_values(counts, telling, self.totals)
        table = pa.table({"x": counts["x"], "y": counts["y"], "q_value": q, "order_q": order_q})
        return table.filter((q < 1) | (order_q < 1))

    def _has_needless_word(self, counts: Counts, least_lifts: np.ndarray) -> np.ndarray:
        """Whether the rule is not surely stronger than it is with one word less.

        Two event types that are no candidate are near chance. Of other subtrees, nothing is known then.
        """
        keys, (x, y) = self.catalogue.keys, (counts[side] for side in SIDES)
        (x_rows, x_less), (y_rows, y_less) = (self.catalogue.one_word_less(keys[side]) for side in (x, y))
        rows = np.concatenate([x_rows, y_rows])
        x, y = np.concatenate([find(keys, x_less), x[y_rows]]), np.concatenate([y[x_rows], find(keys, y_less)])
        lifts = self.totals.chance.lifts(counts_of(self.cells, x, y)["votes"], self.totals.levels(x, y))[0]
        known = find(self.cells["cell"].to_numpy(), cells_of(x, y)) >= 0
        needless = np.where(known, lifts >= least_lifts[rows], ~(self.is_type[x] & self.is_type[y]))
        return np.bincount(rows[needless], minlength=len(least_lifts)) > 0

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
    def _rows(self) -> np.ndarray:
        """For each subtree of the catalogue, its row in `subtrees`."""
        rows = np.zeros(len(self.catalogue.keys), np.int64)
        rows[find(self.catalogue.keys, text_keys(self.subtrees["event"], self.separator))] = range(len(self.subtrees))
        return rows

    @cached_property
    def _meanings(self) -> list[Meaning]:
        return list(meanings(self.subtrees).values())

    def _meant(self, x: np.ndarray, y: np.ndarray) -> Sequence[tuple[Meaning, Meaning]]:
        return [(self._meanings[a], self._meanings[b]) for a, b in zip(self._rows[x], self._rows[y], strict=True)]

    def _each(self, counts: Counts, test: Callable[[Meaning, Meaning], bool]) -> np.ndarray:
        return np.array([test(x, y) for x, y in self._meant(counts["x"], counts["y"])], bool)
