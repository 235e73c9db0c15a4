"""Going through a table's files for something small: in one pass, or in shares on the workers."""

import math
from collections.abc import Callable, Sequence

from dcse_dist.compute.tree import Part, Reduce
from dcse_dist.knowledge.steps import shares

_SHARE_FILES = 32


def scan(
    look: Callable[[Sequence[str]], Part],
    files: Sequence[str],
    add: Callable[[Part, Part], Part],
    reduce: Reduce | None,
) -> Part:
    """Without `reduce`, `look` gets all the files, and can stop as soon as it has found enough."""
    return reduce(look, shares(files, math.ceil(len(files) / _SHARE_FILES)), add) if reduce and files else look(files)
