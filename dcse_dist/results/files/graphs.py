"""Rules as a graph for Gephi: an event is a node, and a rule an arrow."""

import io
import json
import re
from collections.abc import Callable, Mapping
from functools import partial

import networkx as nx
import pyarrow as pa

from dcse_dist.runtime.store.schemas import SIDES

_ON_EDGES = (
    "rule_id",
    "strength",
    "support",
    "n_happened",
    "n_documents",
    "n_reversed",
    "lift",
    "q_value",
    "kind",
    "family",
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _graph(write: Callable[[nx.DiGraph, io.BytesIO], None], rules: pa.Table, provenance: Mapping[str, str]) -> bytes:
    graph, sink = nx.DiGraph(name=json.dumps(provenance)), io.BytesIO()
    for rule in rules.to_pylist():
        x, y = (_NOT_XML.sub(lambda sign: f"\\u{ord(sign[0]):04x}", rule[f"{side}_event"]) for side in SIDES)
        phrases = (_NOT_XML.sub("", rule[f"{side}_phrase"] or "") for side in SIDES)
        graph.add_nodes_from((one, {"label": one, "phrase": text}) for one, text in zip((x, y), phrases, strict=True))
        graph.add_edge(
            x, y, weight=rule["strength"], **{name: rule[name] for name in _ON_EDGES if rule[name] is not None}
        )
    write(graph, sink)
    return sink.getvalue()


GRAPHS = {".gexf": partial(_graph, nx.write_gexf), ".graphml": partial(_graph, nx.write_graphml)}
