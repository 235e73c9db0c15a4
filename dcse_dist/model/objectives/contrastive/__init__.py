"""The contrastive objective: subtrees are hidden, and the field is fitted against mismatched and reversed pairs.

docs/method.md has the equation.
"""

from dcse_dist.model.objectives.contrastive.fitting import fit
from dcse_dist.model.objectives.contrastive.scorer import SumScorer

__all__ = ["fit", "load"]

load = SumScorer.load
