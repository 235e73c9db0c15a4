"""A user's own tree of labels."""

import json
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from operator import attrgetter
from typing import Any

from dcse_dist.corpus.limits import BadRecord
from dcse_dist.errors import InputError
from dcse_dist.model.items.forest import MAX_NODES
from dcse_dist.model.items.kind import Kind, label_trees
from dcse_dist.model.items.labels import clean_label


@dataclass(frozen=True, init=False)
class Tree:
    """A rooted tree. `parents[i]` is the place of node i's parent, and -1 or None at the root.

    A label is text or a whole number. What is kept of a tree holds its root and is connected.
    """

    labels: tuple[str | int, ...]
    parents: tuple[int, ...]

    def __init__(self, labels: Iterable[str | int], parents: Iterable[int | None]) -> None:
        try:
            object.__setattr__(self, "labels", _listed("labels", labels))
            object.__setattr__(
                self, "parents", tuple(-1 if above is None else above for above in _listed("parents", parents))
            )
            _check(self)
        except BadRecord as error:
            raise InputError(f"not a tree: {error}") from None


def _listed(name: str, values: Any) -> tuple[Any, ...]:
    if isinstance(values, str | bytes | Set | Mapping) or not isinstance(values, Iterable):
        raise BadRecord(f"{name} must be a list, not {type(values).__name__}")
    return tuple(values)


def _check(tree: Tree) -> None:
    size = len(tree.labels)
    if size != len(tree.parents):
        raise BadRecord(f"it has {size} labels and {len(tree.parents)} parents")
    if not 0 < size <= MAX_NODES:
        raise BadRecord(f"it has {size:,} nodes, and must have 1 to {MAX_NODES}")
    for node, (label, above) in enumerate(zip(tree.labels, tree.parents, strict=True)):
        clean_label(label)
        if not isinstance(above, Integral) or isinstance(above, bool) or not -1 <= above < size:
            raise BadRecord(f"the parent of node {node} is {above!r}, and must be -1 or a node from 0 to {size - 1}")
    reached = [node for node in range(size) if tree.parents[node] < 0]
    if len(reached) != 1:
        raise BadRecord(f"it has {len(reached)} roots: exactly one parent must be -1")
    for node in reached:
        reached += [child for child in range(size) if tree.parents[child] == node]
    if len(reached) < size:
        raise BadRecord(f"node {min(set(range(size)) - set(reached))} is cut off from the root by a cycle")


def _clean(item: Any) -> str:
    """A table's cell has the fields `labels` and `parents`."""
    if isinstance(item, Mapping) and {"labels", "parents"} <= item.keys():
        try:
            item = Tree(item["labels"], item["parents"])
        except InputError as error:
            raise BadRecord(str(error)) from None
    if not isinstance(item, Tree):
        raise BadRecord(f"a tree must have the fields labels and parents, and this {type(item).__name__} has not")
    tree = {"labels": list(map(clean_label, item.labels)), "parents": list(map(int, item.parents))}
    return json.dumps(tree, ensure_ascii=False)


def _nodes(tree: dict[str, Any]) -> dict[str, Any]:
    labels = tree["labels"]
    return tree | {"text": " ".join(labels), "indexes": list(range(len(labels))), "words": labels}


KIND = Kind(
    "a dcse_dist.Tree", lambda item: isinstance(item, Tree), _clean, partial(label_trees, _nodes), attrgetter("labels")
)
