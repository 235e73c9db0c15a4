"""Both chains visit the states of an enumerable problem as often as Eq. 7 says. Two broken chains do not."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from dcse_dist.model.items.moves import grow_or_shrink
from dcse_dist.model.objectives.hsic import draw_field
from tests.model.problems import KERNELS, Problem, without_hastings
from tests.model.reference import Tree, to_mask

# 4 * 2 * 3 * 2 = 48 states. In a path the number of moves varies, which the Hastings factor must make up for.
XS = [Tree((1, -1, 0, 2), (0, 1, -1, 2)), Tree((-1, 0), (-1, 3)), Tree((-1,), (4,))]
YS = [Tree((-1,), (5,)), Tree((2, 0, -1), (6, 1, 7)), Tree((1, -1), (8, 2))]
LAMBDA = 4.0  # with these vectors, cold enough for the noise to matter and warm enough to mix
SWEEPS = {"parallel": 2000, "serial": 6000}
# In units of the distance that as many independent draws would show. A chain's draws are correlated.
NEAR, FAR = 2.0, 3.0


def target(problem, word_cost):
    """Eq. 7 by dense Gram matrices, for each tuple of masks."""
    trees, beta, weights = XS + YS, LAMBDA * problem.size**2, {}
    for state in product(*(tree.subtrees() for tree in trees)):
        words = sum(len(tree.content(subtree)) for tree, subtree in zip(trees, state, strict=True))
        hsic = problem.hsic(state[: problem.size], state[problem.size :])
        weights[tuple(int(to_mask(subtree)) for subtree in state)] = np.exp(beta * hsic - word_cost * words)
    return {state: weight / sum(weights.values()) for state, weight in weights.items()}


def distance(kernel, chain, sweeps, field=draw_field, word_cost=0.0, propose=grow_or_shrink):
    """Total variation between the visits and the target, over that of independent draws from the target."""
    vectors, visits = np.random.default_rng(35).standard_normal((9, 3)), Counter()
    problem = Problem(XS, YS, vectors, kernel, shards=2, propose=propose)
    state, exact = problem.start(), target(problem, word_cost)
    for _ in range(sweeps):
        state = problem.sweep(chain, state, LAMBDA, word_cost, field=field)
        visits[tuple(np.concatenate([*state.masks[0], *state.masks[1]]).tolist())] += 1
    assert visits.keys() <= exact.keys()
    expected = sweeps * np.array(list(exact.values()))
    independent = np.random.default_rng(0).multinomial(sweeps, list(exact.values()), 200)
    return np.abs([visits[state] for state in exact] - expected).sum() / np.abs(independent - expected).sum(1).mean()


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
@pytest.mark.parametrize("chain", SWEEPS)
def test_visits_match_the_papers_distribution(chain, kernel):
    assert distance(kernel, chain, SWEEPS[chain]) < NEAR


@pytest.mark.parametrize("chain", SWEEPS)
def test_a_word_cost_tilts_the_distribution(chain):
    assert distance("cosine", chain, SWEEPS[chain], word_cost=0.8) < NEAR


@pytest.mark.slow
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("chain", SWEEPS)
def test_no_bias_appears_in_a_long_run(chain, kernel):
    assert distance(kernel, chain, 10 * SWEEPS[chain]) < NEAR


@pytest.mark.parametrize("kernel", ["cosine", pytest.param("gaussian", marks=pytest.mark.slow)])
def test_the_parallel_chain_is_wrong_without_the_fields_noise(kernel):
    assert distance(kernel, "parallel", SWEEPS["parallel"], lambda cross, lam, _: 2 * lam * cross) > FAR


@pytest.mark.parametrize("kernel", ["cosine", pytest.param("gaussian", marks=pytest.mark.slow)])
@pytest.mark.parametrize("chain", SWEEPS)
def test_a_chain_is_wrong_without_the_hastings_factor(chain, kernel):
    sweeps = SWEEPS[chain] // 2 if kernel == "cosine" else 2 * SWEEPS[chain]
    assert distance(kernel, chain, sweeps, propose=without_hastings) > FAR
