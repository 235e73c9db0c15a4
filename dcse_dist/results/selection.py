"""Narrowing a question to some documents and actors, by their metadata, year, pronoun or name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.records import matching_columns
from dcse_dist.errors import InputError
from dcse_dist.mining.rules.containment import find
from dcse_dist.results.names import Names, words_of
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import actor_ids, from_hex
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import TABLES
from dcse_dist.runtime.store.tables import partitions, require_table

YEAR, PRONOUN, ACTOR = "year", "pronoun", "--actor"
_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})?\s*\.\.\s*({_NUMBER})?")
_LISTED, _FILES_FOR_NAMES = 20, 100
_Values = Iterator[tuple[np.ndarray, pa.ChunkedArray]]  # for each file, ids and their values


@dataclass(frozen=True)
class Facet:
    """A key, and its value for each document or actor that has one."""

    key: str
    of_actors: bool
    ids: np.ndarray  # in order
    codes: np.ndarray  # for each id, its place in `values`
    values: list[str]

    @classmethod
    def of(cls, key: str, files: _Values, of_actors: bool = False) -> "Facet":
        """Spellings that differ only in letter case or spacing are one value, named by the commonest."""
        spellings: dict[str, int] = {}
        ids, codes = [np.zeros(0, np.uint64)], [np.zeros(0, np.int32)]
        for own, values in files:
            encoded = values.combine_chunks().dictionary_encode()
            numbers = [spellings.setdefault(text, len(spellings)) for text in encoded.dictionary.to_pylist()]
            ids.append(own[encoded.is_valid().to_numpy(zero_copy_only=False)])
            codes.append(np.array(numbers, np.int32)[encoded.indices.drop_null().to_numpy()])
        order = np.argsort(all_ids := np.concatenate(ids))
        spelled = cls(key, of_actors, all_ids[order], np.concatenate(codes)[order], list(spellings))
        names: dict[str, str] = {}
        for text in spelled.commonest():
            names.setdefault(_folded(text), " ".join(text.split()))
        return spelled.merged([names[_folded(text)] or None for text in spellings])

    def commonest(self) -> list[str]:
        counts = np.bincount(self.codes, minlength=len(self.values))
        return [value for _, value in sorted(zip((-counts).tolist(), self.values, strict=True))]

    def codes_of(self, rows: pa.Table) -> np.ndarray:
        """For rows with `doc_id` and `chain`; -1 where there is no value."""
        places = find(self.ids, actor_ids(rows) if self.of_actors else from_hex(rows["doc_id"]))
        return np.where(places < 0, -1, self.codes[places]) if len(self.ids) else places

    def merged(self, names: Sequence[str | None]) -> "Facet":
        """With a new name for each value. Those named None are dropped."""
        values = sorted({name for name in names if name is not None})
        places: dict[str | None, int] = {name: place for place, name in enumerate(values)}
        codes = np.array([places.get(name, -1) for name in names], np.int32)[self.codes]
        return replace(self, ids=self.ids[codes >= 0], codes=codes[codes >= 0], values=values)

    def among(self, wanted: Sequence[str]) -> "Facet":
        """With those values alone that are wanted, or lie in a wanted range."""
        return self.merged(
            [value if own else None for value, own in zip(self.values, self._names(wanted), strict=True)]
        )

    def pooled(self, wanted: Sequence[str]) -> list[str | None]:
        """For `merged`: a range of numbers, as in 1850..1899, becomes one value."""
        names = self._names(wanted)
        for value, own in zip(self.values, names, strict=True):
            if len(own) > 1:
                raise InputError(
                    f"{self.key}={own[0]} and {self.key}={own[1]} overlap: both have {value}, which cannot be on "
                    "two sides of a comparison. A range includes both of its ends."
                )
        return [own[0] if own else None for own in names]

    def _names(self, wanted: Sequence[str]) -> list[list[str]]:
        """What each value is called by those of the wanted that hold it."""
        named = {one: [_named(value, one) for value in self.values] for one in wanted}
        for one in (one for one in wanted if not any(named[one])):
            raise InputError(f"no {self.key} is {one!r}. The values are {_listed(self.values)}.")
        return [sorted(set(filter(None, own))) for own in zip(*named.values(), strict=True)]


def _folded(value: str) -> str:
    return unicodedata.normalize("NFC", " ".join(value.split()).casefold())


def _named(value: str, wanted: str) -> str | None:
    if _folded(value) == _folded(wanted):
        return value
    if (bounds := _RANGE.fullmatch(wanted.strip())) and re.fullmatch(_NUMBER, value):
        within = float(bounds[1] or "-inf") <= float(value) <= float(bounds[2] or "inf")
        return "".join(wanted.split()) if within else None
    return None


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:_LISTED])) + f" and {len(names) - _LISTED:,} more" * (len(names) > _LISTED)


class Facets:
    """All that a run can be narrowed or compared by. It reads one file at a time, and keeps numbers for its texts."""

    def __init__(self, folder: Folder, sample: np.ndarray | None = None) -> None:
        """`sample` has the ids of the only documents that matter, in order."""
        if load_record(folder).is_export:
            raise InputError(
                f"{folder.location} is an export, which knows no documents to choose among. That takes a run."
            )
        require_table(folder, "actors")
        self._folder, self._sample, self._fields = folder, sample, Counter[str]()
        for documents in self._read("documents", "metadata"):
            counts = pc.value_counts(documents["metadata"].combine_chunks().keys)
            self._fields.update({row["values"]: row["counts"] for row in counts.to_pylist()})
        self.keys: list[str] = []  # each in its commonest spelling
        others = {YEAR: self._years(), PRONOUN: self._of_actors("pronoun")}
        known = [key for key, files in others.items() if any(values.null_count < len(values) for _, values in files)]
        for key in (*sorted(self._fields, key=lambda field: (-self._fields[field], field)), *known):
            if not matching_columns(self.keys, key):
                self.keys.append(key)

    def __getitem__(self, key: str) -> Facet:
        key = self.named(key)
        if key in self._fields:
            return Facet.of(key, self._field(key))
        return Facet.of(key, self._years()) if key == YEAR else Facet.of(key, self._of_actors("pronoun"), True)

    def named(self, key: str) -> str:
        """The key as `keys` spells it."""
        if not (found := matching_columns(self.keys, key)):
            known = f"The known keys are {_listed(self.keys)}." if self.keys else "The documents have no metadata."
            raise InputError(f"no key is named {key!r}. {known}")
        return found[0]

    def actor(self, name: str) -> Facet:
        """The one of that name under all its forms, or all whom it may mean. The values are their fullest names."""
        persons = self._names_with(words_of(name)).persons(name) if words_of(name) else {}
        if not persons:
            some = Facet.of(ACTOR, islice(self._of_actors("name"), _FILES_FOR_NAMES), True).commonest()[:_LISTED]
            raise InputError(f"no actor is named {name!r}. Common names are {_listed(some)}.")
        return self.actors(self._names_with([*words_of(name), *words_of(" ".join(persons))]).persons(name) or persons)

    def actors(self, persons: Mapping[str, str]) -> Facet:
        """From `Names.persons`."""
        spellings, bearers = (pa.array(list(names), pa.string()) for names in (persons, persons.values()))
        files = ((ids, pc.take(bearers, pc.index_in(names, spellings))) for ids, names in self._of_actors("name"))
        return Facet.of(ACTOR, files, True)

    def _names_with(self, words: Iterable[str]) -> Names:
        wanted, rows = set(words), []
        for actors in self._read("actors", "name", "pronoun"):
            found = [one for one in actors["name"].unique().drop_null().to_pylist() if wanted & set(words_of(one))]
            rows += actors.filter(pc.is_in(actors["name"], pa.array(found, pa.string()))).to_pylist()
        return Names(rows)

    def _read(self, table: str, *columns: str) -> Iterator[pa.Table]:
        for name in partitions(self._folder, table):
            rows = self._folder.read_table(name, ["doc_id", *columns], TABLES[table])
            yield rows if self._sample is None else rows.filter(find(self._sample, from_hex(rows["doc_id"])) >= 0)

    def _field(self, key: str) -> _Values:
        spellings = [field for field in self._fields if matching_columns([field], key)]
        for documents in self._read("documents", "metadata"):
            values = [pc.map_lookup(documents["metadata"], field, "first") for field in sorted(spellings)]
            yield from_hex(documents["doc_id"]), pc.coalesce(*values)

    def _years(self) -> _Values:
        for documents in self._read("documents", "date"):
            yield from_hex(documents["doc_id"]), pc.utf8_slice_codeunits(documents["date"], 0, 4)

    def _of_actors(self, column: str) -> _Values:
        for actors in self._read("actors", "chain", column):
            yield actor_ids(actors), actors[column]


@dataclass(frozen=True)
class Selection:
    """A row is in it if it has a value for each of the facets. With none, all rows are."""

    facets: tuple[Facet, ...] = ()

    @classmethod
    def of(cls, facets: Facets, where: Mapping[str, Sequence[str]], actor: str | None) -> "Selection":
        chosen = [facets[key].among(values) for key, values in by_key(facets, where).items()]
        return cls((*chosen, *([] if actor is None else [facets.actor(actor)])))

    @classmethod
    def read(cls, folder: Folder, where: Mapping[str, Sequence[str]], actor: str | None) -> "Selection":
        return cls.of(Facets(folder), where, actor) if where or actor is not None else cls()

    def __bool__(self) -> bool:
        return bool(self.facets)

    @property
    def actors(self) -> list[str]:
        """Whom `--actor` was taken for, the commonest first."""
        return [name for facet in self.facets if facet.key == ACTOR for name in facet.commonest()]

    def flags(self, rows: pa.Table) -> np.ndarray:
        return np.asarray(np.all([np.ones(len(rows), bool), *(one.codes_of(rows) >= 0 for one in self.facets)], axis=0))

    def filter(self, rows: pa.Table) -> pa.Table:
        return rows.filter(self.flags(rows)) if self else rows


def by_key(facets: Facets, where: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The conditions under their keys' own spellings."""
    joined: dict[str, list[str]] = {}
    for key, values in where.items():
        if not values:
            raise InputError(f"where must give {key!r} at least one value")
        joined.setdefault(facets.named(key), []).extend(values)
    return joined


def conditions(texts: Iterable[str]) -> dict[str, list[str]]:
    """From KEY=VALUE. Several values of one key are alternatives."""
    where: dict[str, list[str]] = {}
    for text in texts:
        key, sign, value = text.partition("=")
        if not (sign and key.strip()):
            raise InputError(f"--where takes KEY=VALUE, such as pronoun=she or year=1850..1899, not {text!r}")
        where.setdefault(key.strip(), []).append(value)
    return where
