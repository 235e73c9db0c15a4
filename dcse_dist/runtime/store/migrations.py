"""Folders of format 1 in today's terms.

They are translated as they are read, so opening one writes nothing. An upgrade saves the translated run.json in
one step, and then makes each partition anew from what is there; a kill costs no more than in any run.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from dcse_dist.runtime.store.folder import DamagedError, Folder
from dcse_dist.runtime.store.ids import fingerprint

_REVISIONS = {
    "read": ("readers",),
    "parse": ("parser", "resolver"),
    "pair": ("event rules",),
    "fit": ("fit",),
    "evaluate": ("evaluation",),
    "report": ("rules",),
}
# Pairs in the text's order were a fault of the default preset and no choice, so an upgrade mends them.
_DEFAULTS = {"objective": "capped", "order": "time"}


def record_from_1(content: dict[str, Any], folder: Folder) -> dict[str, Any]:
    stages = {}
    for name, stage in content["stages"].items():
        recipe = {"revisions": dict.fromkeys(_REVISIONS[name], 1), "settings": dict(stage["settings"])}
        if name == "read":
            recipe["inputs"] = {"files": fingerprint([file["checksum"] for file in content["inputs"]])}
        elif name == "pair" and content["settings"]["preset"] != "paper":
            recipe["settings"]["order"] = _DEFAULTS["order"]
        elif name == "parse" and content["parser"]:
            recipe["models"] = {"parser's model": content["parser"]}
        elif vectors := recipe["settings"].pop("vectors", None):
            recipe["models"] = {"word vectors": {"name": vectors, "checksum": vectors}}
        left_out_of_export = name == "evaluate" and "read" not in content["stages"]
        parts = _parts(name, stage["counts"], folder) if stage["finished"] and not left_out_of_export else {}
        stages[name] = stage | {"recipe": recipe, "parts": parts}
    return content | {"format_version": 2, "defaults": _DEFAULTS, "stages": stages}


def receipt_from_1(content: dict[str, Any]) -> dict[str, Any]:
    """Its recipe equals none of today's, so the partition serves only those who ask for this very receipt."""
    recipe = {"revisions": {"format": 1}, "inputs": {"partition": content["fingerprint"]}}
    return {name: content[name] for name in ("name", "files", "counts", "notes")} | {"recipe": recipe}


def parser_marks_of_1(folder: Folder, settings: Mapping[str, str], model: Mapping[str, str]) -> set[str]:
    """What a parse receipt of format 1 has as its note `method` if this parser made it.

    The mark includes the version of stanza, which may have changed since while its model has not.
    """
    identities = [model]
    with suppress(DamagedError):
        identities.append(folder.read_json("run.json")["parser"] or model)
    return {fingerprint(settings, identity) for identity in identities if identity["checksum"] == model["checksum"]}


def _parts(stage: str, counts: Mapping[str, int], folder: Folder) -> dict[str, int]:
    """How many files each table has: a receipt each, where work/ is still there."""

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
