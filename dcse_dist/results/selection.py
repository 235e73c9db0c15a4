"""Narrowing a question to some documents and actors, by their metadata, year, pronoun or name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.records import matching_columns
from dcse_dist.errors import InputError
from dcse_dist.mining.rules.containment import find
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import actor_ids, from_hex
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.tables import read_table

YEAR, PRONOUN = "year", "pronoun"
_RANGE = re.compile(r"(-?\d+)?\s*\.\.\s*(-?\d+)?")
_LISTED = 20


@dataclass(frozen=True)
class Facet:
    """A key, and its value for each document or actor that has one."""

    key: str
    of_actors: bool
    ids: np.ndarray  # in order
    codes: np.ndarray  # for each id, its place in `values`
    values: list[str]

    @classmethod
    def of(cls, key: str, ids: np.ndarray, values: pa.Array, of_actors: bool = False) -> "Facet":
        names = sorted(set(pc.unique(values).to_pylist()) - {None, ""})
        codes = pc.index_in(values, pa.array(names, pa.string())).fill_null(-1).to_numpy()
        order = np.argsort(ids)
        return cls(key, of_actors, ids[order], codes[order], names)

    def codes_of(self, rows: pa.Table) -> np.ndarray:
        """For rows with `doc_id` and `chain`; -1 where there is no value."""
        ids = actor_ids(rows) if self.of_actors else from_hex(rows["doc_id"])
        return np.asarray(np.append(self.codes, -1)[find(self.ids, ids)])

    def merged(self, names: Sequence[str | None]) -> "Facet":
        """With a new name for each value. Those named None are dropped."""
        renamed = pa.array([*names, None], pa.string()).take(self.codes % (len(names) + 1))
        return Facet.of(self.key, self.ids, renamed, self.of_actors)

    def only(self, wanted: Sequence[str]) -> "Facet":
        """With these values alone. A range of numbers, as in 1850..1899, becomes one value."""
        names = [next(filter(None, (_named(value, one) for one in wanted)), None) for value in self.values]
        for one in (one for one in wanted if not any(_named(value, one) for value in self.values)):
            raise InputError(f"no {self.key} is {one!r}. The values are {_listed(self.values)}.")
        return self.merged(names)


def _named(value: str, wanted: str) -> str | None:
    if value.casefold() == wanted.strip().casefold():
        return value
    if (bounds := _RANGE.fullmatch(wanted.strip())) and re.fullmatch(r"-?\d+(\.\d*)?", value):
        return wanted.strip() if float(bounds[1] or "-inf") <= float(value) <= float(bounds[2] or "inf") else None
    return None


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:_LISTED])) + f" and {len(names) - _LISTED:,} more" * (len(names) > _LISTED)


class Facets:
    """All that a run can be narrowed or compared by. `documents` has `doc_id`, `date` and `metadata`."""

    def __init__(self, documents: pa.Table, actors: pa.Table) -> None:
        self._documents, self._actors = documents.combine_chunks(), actors
        fields = self._documents["metadata"].combine_chunks()
        self._fields = sorted(pc.unique(fields.keys).to_pylist())
        others = {YEAR: documents["date"], PRONOUN: actors["pronoun"]}
        known = [key for key, values in others.items() if values.null_count < len(values)]
        self.keys = [*self._fields, *(key for key in known if not matching_columns(self._fields, key))]

    @classmethod
    def read(cls, folder: Folder) -> "Facets":
        if load_record(folder).is_export:
            raise InputError(
                f"{folder.location} is an export, which knows no documents to choose among. That takes a run."
            )
        return cls(read_table(folder, "documents", ["doc_id", "date", "metadata"]), read_table(folder, "actors"))

    def __getitem__(self, key: str) -> Facet:
        if not (found := matching_columns(self.keys, key)):
            known = f"The known keys are {_listed(self.keys)}." if self.keys else "The documents have no metadata."
            raise InputError(f"no key is named {key!r}. {known}")
        key = key if key in found else found[0]
        if key in self._fields:
            values = pc.utf8_trim_whitespace(pc.map_lookup(self._documents["metadata"], key, "first"))
        elif key == YEAR:
            values = pc.utf8_slice_codeunits(self._documents["date"], 0, 4)
        else:
            return Facet.of(key, actor_ids(self._actors), self._actors["pronoun"].combine_chunks(), True)
        return Facet.of(key, from_hex(self._documents["doc_id"]), values.combine_chunks())

    def actor(self, name: str) -> Facet:
        """Those whose name has these words, in any letter case: "Blair" finds "Tony Blair"."""
        named = Facet.of("actor", actor_ids(self._actors), self._actors["name"].combine_chunks(), True)
        pattern = re.compile(rf"(?<!\w){re.escape(' '.join(name.split()))}(?!\w)", re.IGNORECASE)
        names = [name if pattern.search(value) else None for value in named.values]
        if not name.strip() or not any(names):
            commonest = [named.values[code] for code, _ in Counter(named.codes[named.codes >= 0]).most_common(_LISTED)]
            raise InputError(f"no actor is named {name!r}. The commonest names are {_listed(commonest)}.")
        return named.merged(names)


@dataclass(frozen=True)
class Selection:
    """A row is in it if it has a value for each of the facets. With none, all rows are."""

    facets: tuple[Facet, ...] = ()

    @classmethod
    def of(cls, facets: Facets, where: Mapping[str, Sequence[str]], actor: str | None) -> "Selection":
        by_key: dict[str, list[str]] = {}
        for key, values in where.items():
            by_key.setdefault(facets[key].key, []).extend(values)
        chosen = [facets[key].only(values) for key, values in by_key.items()]
        return cls((*chosen, *([] if actor is None else [facets.actor(actor)])))

    @classmethod
    def read(cls, folder: Folder, where: Mapping[str, Sequence[str]], actor: str | None) -> "Selection":
        return cls.of(Facets.read(folder), where, actor) if where or actor is not None else cls()

    def __bool__(self) -> bool:
        return bool(self.facets)

    def flags(self, rows: pa.Table) -> np.ndarray:
        return np.asarray(np.all([np.ones(len(rows), bool), *(one.codes_of(rows) >= 0 for one in self.facets)], axis=0))

    def filter(self, rows: pa.Table) -> pa.Table:
        return rows.filter(self.flags(rows)) if self else rows


def conditions(texts: Iterable[str]) -> dict[str, list[str]]:
    """From KEY=VALUE. Several values of one key are alternatives."""
    where: dict[str, list[str]] = {}
    for text in texts:
        key, sign, value = text.partition("=")
        if not (sign and key.strip()):
            raise InputError(f"--where takes KEY=VALUE, such as pronoun=she or year=1850..1899, not {text!r}")
        where.setdefault(key.strip(), []).append(value)
    return where
