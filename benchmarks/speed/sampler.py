"""The sampler's speed on one core, as ratios within one run: python -m benchmarks.speed.sampler [PLOT.png]"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from dcse_dist.model.sampler.half_sweep import MoveSettings, Part, Request, half_sweep
from threadpoolctl import threadpool_limits

from benchmarks.speed import trees
from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.kernel import Kernel, median_bandwidth, unit_rows
from dcse_dist.model.features.subtree_features import Space, features
from dcse_dist.model.items.forest import Forest
from dcse_dist.model.objectives.hsic import Hsic
from dcse_dist.model.sampler import coordinator, serial
from dcse_dist.model.sampler.coordinator import State, Sum
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import SHARD_PAIRS

RANK, PAPER_PAIRS, PAPER_DRAWS, PAPER_BETA = 300, 10_000, 700_000, 1e8
STEPS = FitSettings.steps


@dataclass(frozen=True)
class Problem:
    space: Space
    forests: tuple[Forest, Forest]
    masks: np.ndarray  # (2, n)

    @classmethod
    def generate(cls, size: int, kernel: str) -> "Problem":
        rng = np.random.default_rng(0)
        vectors = trees.word_vectors(rng)
        x, y = trees.forests(size, vectors, rng)
        units = np.concatenate(
            [unit_rows(x.sum_vectors(masks, vectors)[:2048]) for masks in (x.whole(), x.random(rng))]
        )
        mapping = CholeskyMap.fit(Kernel(kernel, median_bandwidth(units)), units, RANK, rng)
        return cls(Space.of(mapping, mapping.word_table(vectors)), (x, y), np.stack([x.whole(), y.whole()]))

    def __len__(self) -> int:
        """It is the coordinator's one shard."""
        return 1

    def half_sweep(self, request: Request, sweep: int, keys: list[int]) -> Sum:
        part = half_sweep(self.space, self.forests, (self.masks[0], self.masks[1]), request, keys[0])
        self.masks[request.side] = part.masks
        return Sum.of(part)

    def start(self) -> State:
        self.masks[:] = [forest.whole() for forest in self.forests]
        return coordinator.start(RANK, self)

    def timed_half_sweep(self) -> Callable[[], Part]:
        """A half sweep of the paper's objective, from the state after one sweep."""
        objective = Hsic(1e4 / self.forests[0].size)
        state, _ = coordinator.sweep(self.start(), objective, STEPS, 0.0, 0, self)
        field, (x, y) = objective.field(state.moment, np.random.default_rng(1)), self.masks.copy()
        request = Request(0, field, 0.0, state.means[0], state.means[1], MoveSettings(STEPS, 0.0, False))
        return lambda: half_sweep(self.space, self.forests, (x, y), request, 1)


def seconds(*works: Callable[[], object], repeats: int = 7) -> list[float]:
    """The least CPU time of each. They take turns, so that a busy moment hits all alike."""
    least = [float("inf")] * len(works)
    for _ in range(repeats):
        for number, work in enumerate(works):
            began = time.process_time()
            work()
            least[number] = min(least[number], time.process_time() - began)
    return least


def dense_products(problem: Problem) -> Callable[[], object]:
    """The field times each partner, and the shard's part of C, on features that are already there."""
    a, b = (features(problem.space, forest, forest.whole()).astype(np.float32) for forest in problem.forests)
    field, pulls = a.T @ b, np.empty_like(b)
    return lambda: (np.matmul(b, field, out=pulls), a.T @ b)


def gram_row_updates(problem: Problem, proposals: int) -> Callable[[], object]:
    """The paper's step (section 4): one new row of K, against the same row of the centred L. In float32."""
    a, b = (features(problem.space, forest, forest.whole()).astype(np.float32) for forest in problem.forests)
    b -= b.mean(axis=0)
    x_gram, y_gram = a @ a.T, b @ b.T
    rows = np.random.default_rng(2).integers(0, len(a), (proposals, 2))
    return lambda: [(a @ a[proposed] - x_gram[row]) @ y_gram[row] for row, proposed in rows]


def convergence(problem: Problem) -> dict[str, np.ndarray]:
    """Each chain's (seconds, HSIC) after every sweep, from whole trees, at the paper's beta."""
    objective = Hsic(PAPER_BETA / PAPER_PAIRS**2)
    chains: dict[str, Callable[[State], tuple[State, float]]] = {
        "serial": lambda state: serial.sweep(
            state, problem.space, problem.forests, problem.masks, objective.lam, 0.0, 0
        ),
        "parallel": lambda state: coordinator.sweep(state, objective, STEPS, 0.0, 0, problem),
    }
    curves = {}
    for name, sweep in chains.items():
        sweep(problem.start())  # compiles
        state = problem.start()
        points, began = [(0.0, np.sum(state.moment**2))], time.process_time()
        for _ in range(PAPER_DRAWS // (2 * PAPER_PAIRS)):
            state, _ = sweep(state)
            points.append((time.process_time() - began, np.sum(state.moment**2)))
        curves[name] = np.array(points) / [1, PAPER_PAIRS**2]
    return curves


def plot(curves: dict[str, np.ndarray], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(*curve[1:].T, marker=".", label=f"{name} chain")
    axes.axhline(curves["serial"][-1, 1], color="grey", linestyle=":", label=f"serial, {PAPER_DRAWS:,} draws")
    axes.set(xscale="log", xlabel="seconds on one core", ylabel="HSIC", title=f"{PAPER_PAIRS:,} generated pairs")
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    shard, small = Problem.generate(SHARD_PAIRS, "cosine"), Problem.generate(PAPER_PAIRS, "cosine")
    cosine, gaussian = shard.timed_half_sweep(), Problem.generate(SHARD_PAIRS, "gaussian").timed_half_sweep()
    ours, dense, radial = seconds(cosine, dense_products(shard), gaussian)
    each = 1e6 / SHARD_PAIRS
    print(
        f"half sweep over 2 dense products: {ours / dense:.2f}x ({ours * each:.2f} and {dense * each:.2f} us per pair)"
    )
    print(f"Gaussian over cosine half sweep: {radial / ours:.1f}x ({radial * each:.1f} us per pair)")

    step = small.timed_half_sweep()
    ours_small, paper = seconds(step, gram_row_updates(small, 300))
    for size, taken, part in ((SHARD_PAIRS, ours, cosine()), (PAPER_PAIRS, ours_small, step())):
        rate = part.proposed / taken
        print(f"proposals per second, shard of {size:,}: {rate:,.0f}, {rate * paper / 300:,.0f}x the Gram-row update")
    print(f"  (the Gram-row update at N = {PAPER_PAIRS:,} takes {paper / 300 * 1e6:.0f} us)")

    curves = convergence(small)
    serial_time, target = curves["serial"][-1]
    reached = curves["parallel"][curves["parallel"][:, 1] >= target, 0]
    sooner = f"{serial_time / reached[0]:.1f}x sooner ({reached[0]:.2f} s)" if len(reached) else "never"
    print(f"serial HSIC after {PAPER_DRAWS:,} draws ({serial_time:.1f} s) is reached {sooner}")
    if len(sys.argv) > 1:
        plot(curves, sys.argv[1])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
