"""A graph of labels, of which any connected part may be kept."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from operator import attrgetter, index
from typing import Any

import numpy as np

from dcse_dist.corpus.limits import BadRecord
from dcse_dist.errors import InputError
from dcse_dist.model.items.forest import all_nodes
from dcse_dist.model.items.kind import Kind, label_trees, stored_links
from dcse_dist.model.items.labels import label_list
from dcse_dist.model.items.moves import choose, proposal
from dcse_dist.model.items.sets import SEPARATOR, member_nodes, write_members
from dcse_dist.runtime.compiled import ONE, ZERO, bit, count_bits, draw, inlined, lowest_bit


@dataclass(frozen=True, init=False)
class Graph:
    """1 to 63 labels, and edges without a direction, each two places in `labels`. It need not be connected."""

    labels: tuple[str | int, ...]
    edges: tuple[tuple[int, int], ...]

    def __init__(self, labels: Iterable[str | int], edges: Iterable[Iterable[int]]) -> None:
        try:
            object.__setattr__(self, "labels", label_list(labels))
            object.__setattr__(self, "edges", _edges(edges, len(self.labels)))
        except BadRecord as error:
            raise InputError(f"not a graph: {error}") from None


def _edges(edges: Any, size: int) -> tuple[tuple[int, int], ...]:
    try:
        found = {(min(index(one), index(other)), max(index(one), index(other))) for one, other in edges}
    except (TypeError, ValueError):
        raise BadRecord("edges must be a list of pairs of whole numbers") from None
    for edge in (edge for edge in sorted(found) if not 0 <= edge[0] < edge[1] < size):
        raise BadRecord(f"the edge {edge} must join two different places from 0 to {size - 1}")
    return tuple(sorted(found))


@inlined
def _with_neighbours(links: np.ndarray, nodes: np.uint64) -> np.uint64:
    found = nodes
    while nodes:
        found, nodes = found | links[lowest_bit(nodes)], nodes & (nodes - ONE)
    return found


@inlined
def _component(links: np.ndarray, nodes: np.uint64, start: int) -> np.uint64:
    found, newest = ZERO, bit(start)
    while newest:
        found |= newest
        newest = _with_neighbours(links, newest) & nodes & ~found
    return found


@proposal
def toggle_a_node(links: np.ndarray, mask: np.uint64, bits: np.uint64) -> tuple[np.uint64, float]:
    """Add a neighbour or drop a node, unless that cuts the part in two. The last node is dropped for any other.

    A walk may start from all nodes. If those are not connected, it must leave them for one of their components.
    """
    part, everything = mask & ~ONE, all_nodes(len(links)) & ~ONE
    moves = _with_neighbours(links, part)
    node = choose(moves, bits)
    if part == everything and _component(links, part, node) != part:
        return ONE | _component(links, part, node), np.inf
    other = part ^ bit(node)
    if not other:
        other = bit(choose(everything, draw(bits >> np.uint64(32))[1]))
    elif other < part and count_bits(links[node] & other) > 1 and _component(links, other, lowest_bit(other)) != other:
        return mask, 0.0
    return ONE | other, count_bits(moves) / count_bits(_with_neighbours(links, other))


def _clean(item: Any) -> str:
    """A table's cell has the fields `labels` and `edges`."""
    fields = vars(item) if isinstance(item, Graph) else item
    if not isinstance(fields, Mapping) or not {"labels", "edges"} <= fields.keys():
        raise BadRecord(f"a graph must have the fields labels and edges, and this {type(item).__name__} has not")
    labels = list(map(str, label_list(fields["labels"])))
    return json.dumps({"labels": labels, "edges": _edges(fields["edges"], len(labels))})


def _nodes(graph: dict[str, Any]) -> dict[str, Any]:
    """In the order of their labels, so that a part reads the same however its graph is numbered."""
    order = sorted(range(len(graph["labels"])), key=graph["labels"].__getitem__)
    nodes, links = {place: node for node, place in enumerate(order, 1)}, [0] * (len(order) + 1)
    for one, other in graph["edges"]:
        links[nodes[one]] |= 1 << nodes[other]
        links[nodes[other]] |= 1 << nodes[one]
    return member_nodes([graph["labels"][place] for place in order]) | {"indexes": [-1, *order], "links": links}


KIND = Kind(
    "a dcse_dist.Graph",
    lambda item: isinstance(item, Graph),
    _clean,
    partial(label_trees, _nodes),
    attrgetter("labels"),
    write_members,
    links=stored_links,
    propose=toggle_a_node,
    separator=SEPARATOR,
)
