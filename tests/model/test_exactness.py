"""Both chains visit the states of an enumerable problem as often as Eq. 7 says. Two broken chains do not."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from dcse_dist.model.objectives.hsic import Hsic
from dcse_dist.model.sampler import moves
from tests.model.problems import KERNELS, Problem
from tests.model.reference import Tree, to_mask

# 4 * 2 * 3 * 2 = 48 states. In a path the number of moves varies, which the Hastings factor must make up for.
XS = [Tree((1, -1, 0, 2), (0, 1, -1, 2)), Tree((-1, 0), (-1, 3)), Tree((-1,), (4,))]
YS = [Tree((-1,), (5,)), Tree((2, 0, -1), (6, 1, 7)), Tree((1, -1), (8, 2))]
LAMBDA = 4.0  # with these vectors, cold enough for the noise to matter and warm enough to mix
SWEEPS = {"parallel": 3000, "serial": 8000}
# In units of the distance that as many independent draws would show. A chain's draws are correlated.
NEAR, FAR = 2.0, 3.0


def enumerable(kernel):
    return Problem(XS, YS, np.random.default_rng(35).standard_normal((9, 3)), kernel, shards=2)


def target(problem, word_cost):
    """Eq. 7 by dense Gram matrices, for each tuple of masks."""
    trees, beta, weights = XS + YS, LAMBDA * problem.size**2, {}
    for state in product(*(tree.subtrees() for tree in trees)):
        words = sum(len(tree.content(subtree)) for tree, subtree in zip(trees, state, strict=True))
        hsic = problem.hsic(state[: problem.size], state[problem.size :])
        weights[tuple(int(to_mask(subtree)) for subtree in state)] = np.exp(beta * hsic - word_cost * words)
    return {state: weight / sum(weights.values()) for state, weight in weights.items()}


def distance(kernel, chain, sweeps, objective=Hsic, word_cost=0.0):
    """Total variation between the visits and the target, over that of independent draws from the target."""
    problem, visits = enumerable(kernel), Counter()
    state, exact = problem.start(), target(problem, word_cost)
    for _ in range(sweeps):
        state = problem.sweep(chain, state, objective(LAMBDA), word_cost)
        visits[tuple(np.concatenate([*state.masks[0], *state.masks[1]]).tolist())] += 1
    assert visits.keys() <= exact.keys()
    expected = sweeps * np.array(list(exact.values()))
    independent = np.random.default_rng(0).multinomial(sweeps, list(exact.values()), 200)
    return np.abs([visits[state] for state in exact] - expected).sum() / np.abs(independent - expected).sum(1).mean()


@pytest.mark.parametrize("kernel", KERNELS)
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


class Noiseless(Hsic):
    def field(self, moment, rng):
        return 2 * self.lam * moment


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
def test_the_parallel_chain_is_wrong_without_the_fields_noise(kernel):
    assert distance(kernel, "parallel", SWEEPS["parallel"], Noiseless) > FAR


@pytest.mark.parametrize("kernel", ["cosine", pytest.param("gaussian", marks=pytest.mark.slow)])
@pytest.mark.parametrize("chain", SWEEPS)
def test_a_chain_is_wrong_without_the_hastings_factor(chain, kernel, interpret):
    accepts = moves.accepts.py_func
    interpret(accepts=lambda gain, before, _after, bits: accepts(gain, before, before, bits))
    assert distance(kernel, chain, SWEEPS[chain] // 2) > FAR


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("chain", SWEEPS)
def test_the_interpreted_chain_is_the_compiled_one(chain, kernel, interpret):
    """So the control above fails for want of the Hastings factor, not because it is interpreted."""

    def path():
        problem = enumerable(kernel)
        states = [problem.start()]
        for _ in range(30):
            states.append(problem.sweep(chain, states[-1], Hsic(LAMBDA)))
        return [np.concatenate([*state.masks[0], *state.masks[1]]).tolist() for state in states]

    compiled = path()
    interpret()
    assert path() == compiled
