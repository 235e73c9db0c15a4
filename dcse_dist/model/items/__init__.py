"""The kinds of item that a pair may be made of, a module each. Each becomes the trees of a pairs table."""

import importlib

from dcse_dist.model.items.kind import Kind
from dcse_dist.settings import ITEMS


def kind_of(name: str) -> Kind:
    """`name` is one of `settings.ITEMS`."""
    kind: Kind = importlib.import_module(f"{__name__}.{name}").KIND
    return kind


def kind_name(item: object) -> str | None:
    return next((name for name in ITEMS if kind_of(name).matches(item)), None)
