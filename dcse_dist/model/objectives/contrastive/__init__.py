"""The contrastive objective: subtrees are hidden, and the field is fitted against mismatched and reversed pairs.

docs/method.md has the equation.
"""

from dcse_dist.model.objectives.contrastive.fitting import fit

__all__ = ["fit"]
