"""A row of a table or a JSON object, and how its columns are found by name."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from dcse_dist.corpus.cleaning import clean_paragraph
from dcse_dist.corpus.limits import MAX_RECORD, BadRecord, too_long
from dcse_dist.errors import InputError

CellCleaner = Callable[[Any], str]  # writes a cell that is not text, such as a set, as one line; raises BadRecord
_FIXES = (
    "Name the column with --text-column, or those of ready-made pairs with --pair-columns. A log needs --items log.",
    "Name the two columns with --pair-columns LEFT,RIGHT.",
    "Name a log's columns with --case-column, --activity-column and --time-column.",
)


@dataclass
class Row:
    location: str
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None  # why it could not be read; `fields` then holds what could

    def get(self, column: str) -> Any:
        matches = matching_columns(self.fields, column)
        return self.fields[matches[0]] if matches else None

    def text(self, *columns: str) -> str:
        """The columns' raw text, with a blank line between them; "" for a null."""
        texts = list(map(self._cell, columns))
        if sum(map(len, texts)) > MAX_RECORD:
            raise BadRecord(too_long(MAX_RECORD))
        return "\n\n".join(texts)

    def _value(self, column: str) -> Any:
        if self.problem:
            raise BadRecord(self.problem)
        matches = matching_columns(self.fields, column)
        if not matches:
            raise BadRecord(f'no "{column}" field')
        if len(matches) > 1:
            raise BadRecord(f'more than one "{column}" field')
        return self.fields[matches[0]]

    def _cell(self, column: str) -> str:
        value = self._value(column)
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return "\n\n".join(value)
        if isinstance(value, bytes):  # Parquet from tools that do not mark their strings
            return value.decode("utf-8", "replace")
        if value is not None and not isinstance(value, str):
            raise BadRecord(f'"{column}" is not text but {type(value).__name__}')
        return value or ""

    def pair(self, columns: Sequence[str], clean: CellCleaner | None = None) -> tuple[str, str]:
        """The two sides, cleaned, each on one line."""
        x, y = (self._item(column, clean) if clean else clean_paragraph(self.text(column)) for column in columns)
        if not x or not y:
            raise BadRecord(f'"{columns[1] if x else columns[0]}" is empty')
        return x, y

    def _item(self, column: str, clean: CellCleaner) -> str:
        value = self._value(column)
        try:
            return "" if value is None else clean(value)
        except BadRecord as error:
            raise BadRecord(f'"{column}": {error}') from None


def matching_columns(names: Collection[str], wanted: str) -> list[str]:
    """The exact name if it is there, else those that differ only in letter case and word separators.

    Failing that, "a|b" stands for the first of the two that is there.
    """
    loose = [name for name in names if _folded(name) == _folded(wanted)]
    if not loose and "|" in wanted:
        return next(filter(None, (matching_columns(names, one) for one in wanted.split("|"))), [])
    return [name for name in loose if name == wanted] or loose


def spread_columns(names: Collection[str], wanted: Sequence[str]) -> list[str]:
    """The name "a,b" stands for two columns, unless one has that very name."""
    parts = ([name] if "," not in name or matching_columns(names, name) else name.split(",") for name in wanted)
    return [name for part in parts for name in part]


def has_columns(names: Collection[str], wanted: Sequence[str]) -> bool:
    return all(matching_columns(names, column) for column in spread_columns(names, wanted))


def check_columns(path: str, location: str, names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The wanted columns (the text's, a pair's or a log's) as the table spells them. Each must be there once."""
    columns = spread_columns(names, wanted)
    for column in columns:
        matches = matching_columns(names, column)
        if len(matches) > 1:
            raise InputError(f'{path}, {location}: {len(matches)} columns are named "{column}". Rename one.')
        if not matches:
            found = ", ".join(f'"{name[:40]}"' for name in names[:20]) or "none"
            name, fix = column.partition("|")[0], _FIXES[len(wanted) - 1]
            raise InputError(f'{path}, {location}: no column "{name}"; the columns are {found}. {fix}')
    return [matching_columns(names, column)[0] for column in columns]


def _folded(name: str) -> str:
    return _fold(name[:200])  # cut first, so that the cache stays small


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]", "", name).casefold()
