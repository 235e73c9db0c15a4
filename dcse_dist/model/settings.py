"""All that a fit depends on beside its pairs and vectors. The record is saved with the model."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from dcse_dist.settings import Settings


@dataclass(frozen=True)
class FitSettings:
    # The user's, which `dcse_dist.settings` describes.
    items: str = Settings.items
    seed: int = Settings.seed
    kernel: str = Settings.kernel
    bandwidth: float | None = Settings.bandwidth
    rank: int = Settings.rank
    whiten: bool = Settings.whiten
    roles: bool = Settings.roles
    objective: str = Settings.objective
    word_cost: float | None = Settings.word_cost
    sampler: str | None = Settings.sampler
    beta_per_pair: float = Settings.beta_per_pair
    sweeps: int = Settings.sweeps
    start: str = Settings.start

    # The method's constants, chosen with benchmarks/quality/development.py. An ablation changes one of them.
    ridge: float = 0.3  # of the whitening, as a share of the mean eigenvalue
    role_weight: float = 0.25  # of a root's marks, beside word vectors of about unit length
    sample_pairs: int = 4096  # from which the pivots are drawn and the scores are calibrated
    steps: int = 32  # proposals per subtree in a parallel half sweep
    score_spread: float = 10.0  # the standard deviation of mismatched pairs' scores, against which a word's cost is set

    # Of `contrastive`. docs/method.md has its equation.
    contrastive_word_cost: float = 0.35  # unless `word_cost` is given: in standard deviations of the scores
    member_cost: float = 0.8  # the same for a set, most of whose members have nothing to do with each other
    linked_cost: float = 0.25  # and for a sequence or a graph, where several nodes share the gain of a part
    completeness: float = 6.0  # in the same units: see `EventPrior`
    recurrence: float = 0.4
    background_weight: float = 0.1  # of the built-in model's counts
    temperature: float = 2.0  # of the sum
    argument_weight: float = 1.4  # of an argument's vector, over the square root of their number
    root_damping: float = 0.35  # a root's vector is weighted by the tree's size to minus this power
    symmetric_dimensions: int = 80
    turning_planes: int = 7  # two dimensions each, whose product changes its sign with the order
    row_count: int = 10  # how often a word or subtree must occur to get a learnt row
    most_rows: int = 16_384
    batch_pairs: int = 4  # each x is mismatched with the other y's of its batch
    near_mismatches: bool = True  # for half of the pairs, one of them is from its own group
    order_weight: float = 0.25  # of a pair's contrast with its reverse
    cue_weight: float = 4.0  # times this if a cue gave the order
    block_penalty: float = 0.06  # times the square root of the number of pairs, with which noise grows
    block_tie: float = 0.6  # the prior correlation between the root's block and the arguments'
    row_penalty: float = 16.0
    worth_penalty: float = 50.0  # a factor on both penalties, in that dimension
    earliness_penalty: float = 10.0
    development_share: float = 0.08  # of the groups, which decide when to stop

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "FitSettings":
        """From those of `values` that are fields."""
        return cls(**{field.name: values[field.name] for field in fields(cls) if field.name in values})

    def named(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}
