"""The sampler's speed on one core, as ratios within one run: python -m benchmarks.speed.sampler [PLOT.png]"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.speed import trees
from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.kernel import Kernel, median_bandwidth, unit_rows
from dcse_dist.model.features.subtree_features import Encoded, Space, features
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.forest import Forest
from dcse_dist.model.objectives.hsic import draw_field
from dcse_dist.model.sampler.coordinator import Sums
from dcse_dist.model.sampler.kernel_field import KernelField, Moments, Moving
from dcse_dist.model.sampler.serial import SerialField
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import SHARD_PAIRS
from dcse_dist.model.workspace import Workspace

RANK, PAPER_PAIRS, PAPER_DRAWS, PAPER_BETA = 300, 10_000, 700_000, 1e8
STEPS = FitSettings.steps


@dataclass(frozen=True)
class Problem:
    space: Space
    forests: tuple[Forest, Forest]
    masks: np.ndarray  # (2, n)
    rng: np.random.Generator

    @classmethod
    def generate(cls, size: int, kernel: str) -> "Problem":
        rng = np.random.default_rng(0)
        vectors = trees.word_vectors(rng)
        x, y = trees.forests(size, vectors, rng)
        units = np.concatenate(
            [unit_rows(x.sum_vectors(masks, vectors)[:2048]) for masks in (x.whole(), x.random(rng))]
        )
        mapping = CholeskyMap.fit(Kernel(kernel, median_bandwidth(units)), units, RANK, rng)
        return cls(Space.of(mapping, mapping.word_table(vectors)), (x, y), np.stack([x.whole(), y.whole()]), rng)

    @property
    def encoded(self) -> Encoded:
        return Encoded(kind_of("trees"), self.space, self.forests, np.zeros(0))

    def half_sweep(self, moments: Moments, side: int, matrix: np.ndarray, steps: int, masks: np.ndarray) -> Sums:
        store, key = Workspace.in_memory().mask_store("whole", 0), int(self.rng.integers(2**63))
        field = KernelField(side, matrix, moments.means[1 - side], Moving(steps, 0.0), np.zeros(0), store, 0)
        return field.move(self.encoded, list(masks), key)

    def parallel_sweep(self, moments: Moments, lam: float, steps: int = STEPS) -> Moments:
        for side in (0, 1):
            matrix = draw_field(moments.cross.T if side else moments.cross, lam, self.rng)
            moments = moments.after(side, self.half_sweep(moments, side, matrix, steps, self.masks))
        return moments

    def serial_sweep(self, moments: Moments, lam: float) -> Moments:
        store, key = Workspace.in_memory().mask_store("whole", 0), self.rng.integers(2**64, dtype=np.uint64)
        return Moments(*SerialField(moments, lam, 0.0, key, store, 0).move(self.encoded, self.masks)["moments"])

    def start(self) -> Moments:
        self.masks[:] = [forest.whole() for forest in self.forests]
        return self.parallel_sweep(Moments(np.zeros((RANK, RANK)), np.zeros((2, RANK)), np.zeros(2, int)), 1.0, 0)

    def timed_half_sweep(self) -> Callable[[], Sums]:
        """A half sweep of the paper's objective, from the state after one sweep."""
        lam = 1e4 / self.forests[0].size
        moments = self.parallel_sweep(self.start(), lam)
        matrix, masks = draw_field(moments.cross, lam, self.rng), self.masks.copy()
        return lambda: self.half_sweep(moments, 0, matrix, STEPS, masks.copy())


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
    lam, curves = PAPER_BETA / PAPER_PAIRS**2, {}
    for name, sweep in {"serial": problem.serial_sweep, "parallel": problem.parallel_sweep}.items():
        sweep(problem.start(), lam)  # compiles
        state = problem.start()
        points, began = [(0.0, np.sum(state.cross**2))], time.process_time()
        for _ in range(PAPER_DRAWS // (2 * PAPER_PAIRS)):
            state = sweep(state, lam)
            points.append((time.process_time() - began, np.sum(state.cross**2)))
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
        rate = part["proposed"] / taken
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
