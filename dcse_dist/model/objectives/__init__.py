"""A module an objective, under the name that the setting `objective` lists."""

import importlib
from collections.abc import Callable, Mapping
from typing import Any, Protocol, cast

import numpy as np

from dcse_dist.model.training import Fitted, Scorer, Training


class Objective(Protocol):
    def fit(self, training: Training) -> Fitted: ...

    def load(self, array: Callable[[str], np.ndarray], facts: Mapping[str, Any]) -> Scorer:
        """The scorer whose `arrays` and `facts` were saved."""


def objective_named(name: str) -> Objective:
    return cast(Objective, importlib.import_module(f"{__name__}.{name}"))
