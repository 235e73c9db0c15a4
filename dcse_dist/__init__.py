"""Dependent co-substructure extraction (Yokoi et al. 2017) at corpus scale.

The names in `__all__` are the whole public interface. Every submodule is internal.
"""

import importlib
from typing import TYPE_CHECKING

from dcse_dist.errors import DcseError, InputError
from dcse_dist.version import __version__

__all__ = ["DCSE", "DcseError", "Graph", "InputError", "Run", "Sequence", "Tree", "__version__", "open_run", "run"]

if TYPE_CHECKING:
    from dcse_dist.api import Run, open_run, run
    from dcse_dist.dcse import DCSE
    from dcse_dist.model.items.graphs import Graph
    from dcse_dist.model.items.sequences import Sequence
    from dcse_dist.model.items.trees import Tree
else:
    # The API needs NumPy and Dask, which `dcse --help` and the parser's process must not wait for.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        items = {kind: f"model.items.{kind.lower()}s" for kind in ("Graph", "Sequence", "Tree")}
        module = (items | {"DCSE": "dcse"}).get(name, "api")
        return getattr(importlib.import_module(f"dcse_dist.{module}"), name)

    def __dir__() -> list[str]:
        return __all__
