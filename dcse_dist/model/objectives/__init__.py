"""A module an objective, under the name that the setting `objective` lists."""

import importlib
from typing import Protocol, cast

from dcse_dist.model.training import Fitted, Training


class Objective(Protocol):
    def fit(self, training: Training) -> Fitted: ...


def objective_named(name: str) -> Objective:
    return cast(Objective, importlib.import_module(f"{__name__}.{name}"))
