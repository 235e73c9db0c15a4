import math
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import poisson

from dcse_dist.knowledge.rules import count_rules, margin, rank_rules, strength


def ranked(evidence):
    """The rules of (x event, y event, document group) triples, strongest first."""
    x, y, group = map(list, zip(*evidence, strict=True))
    rules = count_rules([pa.table({"x_event": x, "y_event": y, "group": group, "score": [0.0] * len(x)})])
    return rank_rules(rules, margin(rules, "y"), sum(rules["n_documents"].to_pylist())).to_pylist()


def independent(size):
    rng = np.random.default_rng(0)
    x, y = np.minimum(rng.zipf(1.5, (2, size)), 500).tolist()
    return [(f"X a{x[n]}", f"X b{y[n]}", n // 10) for n in range(size)]


def test_pmi_counts_documents():
    evidence = independent(2000)
    seen = Counter((x, y) for x, y, _ in set(evidence))
    xs, ys = (Counter(triple[side] for triple in set(evidence)) for side in (0, 1))
    for rule in ranked(evidence):
        x, y = rule["x_event"], rule["y_event"]
        assert rule["n_documents"] == seen[x, y]
        assert rule["pmi"] == pytest.approx(math.log(seen[x, y] * seen.total() / (xs[x] * ys[y])))


@pytest.mark.parametrize(("seen", "expected"), [(3, 0.001), (10, 0.5), (400, 100)])
def test_strength_is_the_pmi_under_which_the_count_would_be_a_one_in_100000_chance(seen, expected):
    (bound,) = strength(np.array([seen]), np.array([expected]), np.array([False]))
    assert poisson.sf(seen - 1, expected * math.exp(bound)) == pytest.approx(1e-5)


def test_specific_rules_lead_and_chance_repetition_and_echoes_are_not_attested():
    planted = [
        *(("X go", "X come", n) for n in range(60)),
        *(("X go", f"X other{n}", n) for n in range(200)),
        *((f"X other{n}", "X come", n) for n in range(200)),
        *(("X fall ill", "X die", n) for n in range(6)),
        *(("X run", "X run away", n) for n in range(20)),
        *(("X reprint", "X recur", n % 2) for n in range(50)),
    ]
    chance = [(x, y, n) for n, (x, y, _) in enumerate(independent(20_000))]
    attested = [(rule["x_event"], rule["y_event"]) for rule in ranked(chance + planted) if rule["strength"] > 0]
    assert attested == [("X fall ill", "X die"), ("X go", "X come")]
