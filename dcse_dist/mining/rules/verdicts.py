"""Which rules the corpus attests, and how strongly. docs/rules.md gives the reasons."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import gammaincinv

from dcse_dist.events.syntax import OBJECT
from dcse_dist.mining.rules import EITHER_ORDER, MIN_DOCUMENTS, RESTATEMENT, SEQUENCE, STRONGEST_FIRST
from dcse_dist.mining.rules.chance import Chance, binomial_tail, q_values
from dcse_dist.mining.rules.containment import find
from dcse_dist.mining.rules.evidence import with_columns
from dcse_dist.mining.rules.families import Meaning, family_heads
from dcse_dist.mining.rules.proposals import Catalogue, cells_of
from dcse_dist.mining.rules.support import Margins
from dcse_dist.runtime.store.schemas import SIDES

SURE_Q, MOST_Q = 0.02, 0.4
PRIOR_GROUPS, SURENESS = 1.0, 0.05  # of the lift and of its lower bound
WARY_GROUPS, WARY_SURENESS = 5.0, 0.1  # of the bound that a rule must pass if its q is not sure
WORD_P = 0.05
VERDICT_COLUMNS = ("q_value", "kind", "strength", "family")
_DISCOUNTS = {SEQUENCE: 1.0, EITHER_ORDER: 0.8, RESTATEMENT: 0.5}
_OBJECTS_DISCOUNT = 0.7  # things are objects all their lives, so any two such events go together somewhat
_LEVELS = np.concatenate([np.logspace(-300, -20, 15), np.logspace(-19, np.log10(0.05), 90)])
_BANDS, _SIZES, _USUAL_SHARE = (MIN_DOCUMENTS, 5, 10), 3, 0.5
_ORDER_P, _ORDER_RATIO = 0.1, 1.5


@dataclass(frozen=True)
class Corpus:
    """What is known of all pairs together."""

    keys: np.ndarray  # of the catalogue
    margins: Margins
    chance: Chance

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> "Corpus":
        return cls(arrays["keys"], Margins(*arrays["margins"]), Chance.read(arrays))

    def arrays(self) -> dict[str, np.ndarray]:
        return {"keys": self.keys, "margins": np.stack(self.margins), **self.chance.arrays()}

    def pairs_with(self, side: str, keys: np.ndarray) -> np.ndarray:
        """0 for a subtree that was not looked for."""
        return np.asarray(np.append(getattr(self.margins, f"{side}_pairs"), 0)[find(self.keys, keys)])

    def rates(self, rules: pa.Table) -> np.ndarray:
        x, y = (self.pairs_with(side, rules[f"{side}_key"].to_numpy()) for side in ("x", "y"))
        return self.chance.rate(x, y)

    def exposure(self, rules: pa.Table) -> np.ndarray:
        """The support expected by chance, scaled so that support over it is the ratio of the two rates."""
        seen = rules["seen"].to_numpy()
        return np.asarray(seen * self.rates(rules) / self.chance.rate_behind(seen))

    def lift(self, rules: pa.Table) -> np.ndarray:
        return np.asarray((rules["seen"].to_numpy() + PRIOR_GROUPS) / (self.exposure(rules) + PRIOR_GROUPS))

    def leads(self, support: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Whether one order is clearly commoner than the other."""
        ratio = self.chance.rate_behind(support) / self.chance.rate_behind(other)
        return np.asarray((ratio >= _ORDER_RATIO) & (binomial_tail(support, support + other, 0.5) < _ORDER_P))

    def above_chance(self, rules: pa.Table) -> pa.Table:
        """Those of the rules that are worth judging, with their `p_value`."""
        p = self.chance.p_value(rules["seen"].to_numpy(), self.rates(rules))
        return with_columns(rules, {"p_value": p}).filter(p <= _LEVELS[-1])


def examine(
    rules: pa.Table, corpus: Corpus, catalogue: Catalogue, cells: pa.Table, meanings: Mapping[str, Meaning]
) -> pa.Table:
    """Adds to some rules that are `above_chance` what needs no others: `kind`, `most_q` and `merit`.

    A rule is attested if its q is below `most_q`, and `merit` is its strength then. `cells` are in order, and
    have the `support` of the `shorter_rules`, and whether each `is_candidate` itself.
    """
    x, y = ([meanings[event] for event in rules[f"{side}_event"].to_pylist()] for side in SIDES)
    restates = np.array([one.restates(other) for one, other in zip(x, y, strict=True)], bool)
    vague = np.array([one.is_vague and other.is_vague for one, other in zip(x, y, strict=True)], bool)
    echoes = np.array([one.echoes(other) for one, other in zip(x, y, strict=True)], bool)
    needless = _has_needless_word(rules, corpus, catalogue, cells)
    seen, exposure = rules["seen"].to_numpy(), corpus.exposure(rules)
    least_lift = gammaincinv(seen + PRIOR_GROUPS, SURENESS) / (exposure + PRIOR_GROUPS)
    is_wary_enough = gammaincinv(seen + WARY_GROUPS, WARY_SURENESS) > exposure + WARY_GROUPS
    most_q = np.where(is_wary_enough, MOST_Q, SURE_Q) * (~needless & ~vague & ~echoes & (least_lift > 1))
    kinds = _kinds(rules, corpus, restates | echoes)
    objects = np.array([one.slot == other.slot == OBJECT for one, other in zip(x, y, strict=True)], bool)
    weights = np.array([_DISCOUNTS[kind] for kind in kinds.to_pylist()]) * np.where(objects, _OBJECTS_DISCOUNT, 1)
    return with_columns(rules, {"kind": kinds, "most_q": most_q, "merit": weights * np.log(least_lift)})


def judge(rules: pa.Table, corpus: Corpus, sizes: np.ndarray, meanings: Mapping[str, Meaning]) -> pa.Table:
    """All rules that were examined, with `VERDICT_COLUMNS`. `sizes` are the catalogue's."""
    q = _q_values(rules, corpus, sizes)
    attested = q < rules["most_q"].to_numpy()
    columns = {"q_value": q, "strength": np.where(attested, rules["merit"].to_numpy(), 0)}
    rules = with_columns(rules, columns).sort_by(STRONGEST_FIRST)
    x, y = ([meanings[event] for event in rules[f"{side}_event"].to_pylist()] for side in SIDES)
    heads = family_heads(list(zip(x, y, strict=True)), int(attested.sum()))
    return rules.append_column("family", rules["rule_id"].take(np.array(heads, np.int64)))


def shorter_rules(rules: pa.Table, catalogue: Catalogue) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word that one of the rules can lose: that rule's row, and the two keys of what remains."""
    x, y = (rules[f"{side}_key"].to_numpy() for side in SIDES)
    (x_rows, x_less), (y_rows, y_less) = catalogue.one_word_less(x), catalogue.one_word_less(y)
    return np.concatenate([x_rows, y_rows]), np.concatenate([x_less, x[y_rows]]), np.concatenate([y[x_rows], y_less])


def with_verdicts(rules: pa.Table, judged: pa.Table, corpus: Corpus) -> pa.Table:
    """Adds `lift`, and the columns of `judge`, to rules of which only some were judged."""
    places = pc.index_in(rules["rule_id"], judged["rule_id"].combine_chunks())
    restates = np.array(rules["shares_word"], bool)
    unjudged = {"q_value": 1.0, "strength": 0.0, "kind": _kinds(rules, corpus, restates), "family": rules["rule_id"]}
    columns = {name: pc.coalesce(judged[name].take(places), value) for name, value in unjudged.items()}
    return with_columns(rules, columns | {"lift": corpus.lift(rules)})


def _kinds(rules: pa.Table, corpus: Corpus, restates: np.ndarray) -> pa.Array:
    leads = corpus.leads(rules["support"].to_numpy(), rules["n_reversed"].to_numpy())
    return pa.array([EITHER_ORDER, SEQUENCE, RESTATEMENT]).take(np.where(restates, 2, leads))


def _has_needless_word(rules: pa.Table, corpus: Corpus, catalogue: Catalogue, cells: pa.Table) -> np.ndarray:
    """Whether some word leaves the rule no stronger than it is without.

    Were the word of no account, the rule would have as large a share of the shorter rule as its event has of the
    shorter event. A word that its verb mostly has stays if DCSE never proposed the rule without it.
    """
    rows, shorter_x, shorter_y = shorter_rules(rules, catalogue)
    places = find(cells["cell"].to_numpy(), cells_of(shorter_x, shorter_y))
    support = np.append(cells["support"].to_numpy(), 0)[places]
    is_candidate = np.append(cells["is_candidate"].to_numpy(), False)
    own, seen = rules["support"].to_numpy()[rows], rules["seen"].to_numpy()[rows]
    support = np.maximum(support, own)
    share = corpus.rates(rules)[rows] / corpus.chance.rate(
        corpus.pairs_with("x", shorter_x), corpus.pairs_with("y", shorter_y)
    )
    expected = corpus.chance.expected(corpus.chance.rate_behind(support) * share)
    adds = binomial_tail(seen, support - own + seen, expected / support) < WORD_P
    belongs = (share > _USUAL_SHARE) & ~is_candidate[places]
    return np.bincount(rows[~adds & ~belongs], minlength=len(rules)) > 0


def _q_values(rules: pa.Table, corpus: Corpus, sizes: np.ndarray) -> np.ndarray:
    """Chance makes far more rules of many words, or of little support. So each size and band is judged apart."""
    sizes, p, q = np.minimum(sizes, _SIZES - 1), rules["p_value"].to_numpy(), np.ones(len(rules))
    x_sizes, y_sizes = (sizes[find(corpus.keys, rules[f"{side}_key"].to_numpy())] for side in SIDES)
    bands = np.searchsorted(_BANDS, rules["seen"].to_numpy(), side="right") - 1
    for x_size, y_size in set(zip(x_sizes.tolist(), y_sizes.tolist(), strict=True)):
        x_pairs, y_pairs = corpus.margins.x_pairs[sizes == x_size], corpus.margins.y_pairs[sizes == y_size]
        false = [*(corpus.chance.false_rules(x_pairs, y_pairs, least, _LEVELS) for least in _BANDS), 0 * _LEVELS]
        for band in range(len(_BANDS)):
            rows = (x_sizes == x_size) & (y_sizes == y_size) & (bands == band)
            q[rows] = q_values(p[rows], _LEVELS, np.maximum.accumulate(false[band] - false[band + 1]))
    return q
