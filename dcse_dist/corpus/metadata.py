"""What a record says about its document, as a small map of text."""

import datetime
import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import islice
from urllib.parse import unquote

from dcse_dist.corpus.limits import MAX_METADATA_CHARACTERS, MAX_METADATA_FIELDS


def as_metadata(fields: Mapping[str, object]) -> dict[str, str]:
    """The fields that hold one value. Nulls, empty cells, lists, objects and bytes are left out."""
    found = ((_cut(name), _cut(text)) for name, value in fields.items() if (text := spelled(value)))
    return dict(islice(found, MAX_METADATA_FIELDS))


def partition_fields(folder: str) -> dict[str, str]:
    """The columns that Hive, Spark and DuckDB keep in the names of folders, such as year=2004/."""
    found = re.findall(r"/([\w%. -]+)=([^/]*)", folder)
    return {unquote(key): unquote(text) for key, text in found if text not in ("__HIVE_DEFAULT_PARTITION__", "NULL")}


def encodable(text: str) -> str:
    """File names that are not UTF-8, and JSON, can hold halves of surrogate pairs, which Arrow refuses."""
    return text.encode("utf-8", "replace").decode()


def spelled(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):  # pandas turns a column of whole numbers with a gap into floats
        return "" if value != value else str(value).removesuffix(".0")
    return str(value).strip() if isinstance(value, str | int | Decimal | datetime.date | datetime.time) else ""


def _cut(text: str) -> str:
    return encodable(text[:MAX_METADATA_CHARACTERS])
