"""What earlier releases stored, in today's terms. No other module knows of formats.

A folder is translated as it is read, so opening one writes nothing. An upgrade saves the translated run.json in
one step, and then makes each partition anew from what is there; a kill costs no more than in any run.
"""

import json
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy  # which loads its submodules when they are first used; a query seldom needs them

from dcse_dist.errors import InputError
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import fingerprint
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.schemas import LINKS, RULES, SUBTREES
from dcse_dist.significance import MOST_Q, benjamini_hochberg

FORMAT_VERSION = 3

_REVISIONS_OF_1 = {
    "read": ("readers",),
    "parse": ("parser", "resolver"),
    "pair": ("event rules",),
    "fit": ("fit",),
    "evaluate": ("evaluation",),
    "report": ("rules",),
}
_TABLES_OF_2 = {
    "read": ("documents",),
    "parse": ("parses",),
    "pair": ("events", "actors", "pairs"),
    "evaluate": ("extractions", "predictions"),
    "report": ("rules", "subtrees", "matches", "event_types", "scripts", "script_events", "links"),
    "apply": ("events", "event_types", "actors", "pairs", "matches", "script_matches"),
}
_FILE_OF_2 = re.compile(r"(([0-9a-f]{16}(x\d+)?|train|test)-)?\d{5}(-\d{6}-[0-9a-f]{12})?\.parquet")
_OF_CAPPED = ("word_cost", "start", "sampler", "beta_per_pair")  # they mean something else, or nothing, without it


def current_record(content: Any, folder: Folder) -> Any:
    """The content of a run.json."""
    version = content["format_version"]
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder.location} has format_version {version}, and this dcse-dist reads up to {FORMAT_VERSION}. "
            "Upgrade dcse-dist to open it."
        )
    if version == 1:
        content = _record_from_1(content, folder)
    return _record_from_2(content, folder, exact_parts=version == 2) if version <= 2 else content


def current_settings(values: Mapping[str, Any]) -> tuple[dict[str, Any], str | None]:
    """Those of a job file or a run, and a line for the user if they had to change."""
    if values.get("objective") != "capped":
        return dict(values), None
    kept = {name: value for name, value in values.items() if name not in _OF_CAPPED}
    dropped = ", ".join(name for name in _OF_CAPPED if values.get(name) is not None)
    notice = "the objective capped can no longer be trained, so a new fit is contrastive"
    return kept | {"objective": "contrastive"}, notice + (f", without its {dropped}" if dropped else "")


def current_receipt(content: Any) -> Any:
    """One of format 1 gets a recipe that equals none of today's."""
    if "recipe" in content:
        return content
    stage = content["name"].partition("/")[0]
    recipe = {"revisions": dict.fromkeys(_REVISIONS_OF_1[stage], 1), "inputs": {"partition": content["fingerprint"]}}
    return {name: content[name] for name in ("name", "files", "counts", "notes")} | {"recipe": recipe}


def _record_from_1(content: dict[str, Any], folder: Folder) -> dict[str, Any]:
    stages = {}
    for name, stage in content["stages"].items():
        recipe = {"revisions": dict.fromkeys(_REVISIONS_OF_1[name], 1), "settings": dict(stage["settings"])}
        if name == "read":
            recipe["settings"]["items"] = "sentences"
            recipe["inputs"] = {"files": fingerprint([file["checksum"] for file in content["inputs"]])}
        elif name == "parse" and content["parser"]:
            recipe["models"] = {"parser's model": content["parser"]}
        elif vectors := recipe["settings"].pop("vectors", None):
            recipe["models"] = {"word vectors": {"name": vectors, "checksum": vectors}}
        left_out_of_export = name == "evaluate" and "read" not in content["stages"]
        parts = _parts_of_1(name, stage["counts"], folder) if stage["finished"] and not left_out_of_export else {}
        stages[name] = stage | {"recipe": recipe, "parts": parts}
    return content | {"stages": stages}


def _parts_of_1(stage: str, counts: Mapping[str, int], folder: Folder) -> dict[str, int]:
    """How many files each table has at least: a receipt each, where work/ is still there."""

    def receipts(pattern: str = "") -> int:
        return max(1, sum(bool(re.search(pattern, name)) for name in folder.names(f"work/receipts/{stage}")))

    match stage:
        case "read":
            return {"documents": receipts(r"-\d{5}\.json$")}
        case "parse":
            return {"parses": receipts()}
        case "pair":
            return {"pairs": receipts()}
        case "evaluate":
            return {"extractions": receipts("/train-") + ("test pairs" in counts), "predictions": 1}
        case "report":
            return {"rules": receipts("/rank-")}
    return {"trace": 1}


def _record_from_2(content: dict[str, Any], folder: Folder, exact_parts: bool) -> dict[str, Any]:
    """It did not list its files, so they are known by the form of their names.

    Its fingerprints of recipes left some settings out, so they are taken anew.
    """
    stages: dict[str, Any] = {}
    for name, stage in content["stages"].items():
        files = ["trace.parquet"] if "trace" in stage["parts"] else []
        for table in _TABLES_OF_2.get(name, ()):
            ours = [file for file in folder.names(table) if _FILE_OF_2.fullmatch(posixpath.basename(file))]
            files += ours[: stage["parts"].get(table) if exact_parts else None]
        recipe = stage["recipe"] | {"settings": current_settings(stage["recipe"]["settings"])[0]}
        for earlier in stages.keys() & recipe.get("inputs", ()):
            recipe["inputs"][earlier] = Recipe(**stages[earlier]["recipe"]).fingerprint
        stages[name] = stage | {"files": files, "recipe": recipe}
    kept = {name: value for name, value in content.items() if name != "defaults"}
    return kept | {"format_version": FORMAT_VERSION, "stages": stages}


def current_rules(folder: Folder, name: str) -> pa.Table | None:
    """A file of rules/ by today's standard, unless it has that. Format 1 had no test, and 2 none of order."""
    if folder.read_table(name, ["order_q"]).num_columns:
        return None
    rules = folder.read_table(name, None, RULES)
    strengths, q = rules["strength"].to_numpy(), rules["q_value"].to_numpy()
    if rules["q_value"].null_count:
        expected = rules["n_documents"].to_numpy() / np.exp(rules["pmi"].to_numpy())
        ways = len(rules["x_event"].unique()) * len(rules["y_event"].unique())
        q = _q_values(scipy.special.gammainc(rules["n_wordings"].to_numpy(), expected), strengths > 0, ways)
    attested = (strengths > 0) & (q <= MOST_Q)
    support, against = (rules[column].fill_null(0).to_numpy() for column in ("support", "n_reversed"))
    order_q = _order_q(support, against, attested)
    untested = pc.and_(pc.equal(rules["kind"], "sequence"), order_q > MOST_Q)
    mended = {"strength": strengths * attested, "q_value": q, "order_q": order_q}
    mended["kind"] = pc.if_else(untested, "either order", rules["kind"])
    return pa.table({name: mended.get(name, rules[name]) for name in RULES.names}, RULES)


def current_links(links: pa.Table, events: int) -> pa.Table:
    """Format 2 stored the links among so many events without a test."""
    if "q_value" in links.column_names:
        return links
    support, lift, forward, backward = (links[name].to_numpy() for name in ("support", "lift", "forward", "backward"))
    q = _q_values(scipy.special.gammainc(support, support / lift), support >= 3, events * (events - 1) // 2)
    columns = {"n_happened": pa.nulls(len(q)), "q_value": q, "order_q": _order_q(forward, backward, q <= MOST_Q)}
    return pa.table({name: links[name] for name in links.column_names} | columns).cast(LINKS)


def _order_q(forward: np.ndarray, backward: np.ndarray, tested: np.ndarray) -> np.ndarray:
    p = 2 * scipy.special.bdtr(np.minimum(forward, backward), forward + backward, 0.5)
    return _q_values(p, tested, tested.sum())


def _q_values(p: np.ndarray, tested: np.ndarray, tests: int) -> np.ndarray:
    q = np.ones(len(p))
    q[tested] = benjamini_hochberg(p[tested], tests)
    return q


def unstored_subtrees(events: Sequence[str], stop_words: Collection[str]) -> pa.Table:
    """Format 1 kept only an event's text, so its tree is taken to be flat."""
    return pa.Table.from_pylist([_flat_tree(event, stop_words) for event in events], SUBTREES)


def _flat_tree(event: str, stop_words: Collection[str]) -> dict[str, Any]:
    labels = event.split()
    attached, is_object = [label.lower() in stop_words for label in labels], "X" in labels[1:]
    after_subject = next((place for place, label in enumerate(labels) if label not in ("X", "not")), 0)
    root = labels.index("X", 1) - 1 if is_object else after_subject
    return {
        "event": event,
        "verb": labels[root],
        "slot": "object" if is_object else "subject",
        "negated": "not" in labels[:root],
        "parents": [-1 if place == root else root for place in range(len(labels))],
        "words": ["" if fixed else label for label, fixed in zip(labels, attached, strict=True)],
        "labels": labels,
        "attached": attached,
    }


def model_file(folder: Folder, settings: Mapping[str, Any], name: str) -> bytes:
    """A file of model/. `settings` are the run's: a model of format 1 did not save its own."""
    content = folder.read(f"model/{name}")
    if name != "model.json":
        return content
    facts = json.loads(content)
    lacking = {
        "settings": {"objective": "capped" if facts.get("allowance") else "hsic", **settings},
        "scorer": "field" if "allowance" in facts else "sum",
        "own_vectors": False,
        "pivot_words": None,
        "is_shared": False,
        "event_prior": None,
        "is_inherited": bool(settings.get("prior")),
    }
    return json.dumps(lacking | facts).encode()
