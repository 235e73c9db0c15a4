"""What is known of a file only beside the others: its row of a --metadata table, and a name for its folder."""

import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

import pyarrow as pa

from dcse_dist.corpus.files import without_query
from dcse_dist.corpus.metadata import as_metadata, spelled
from dcse_dist.corpus.records import Row, matching_columns
from dcse_dist.corpus.tables.read import open_table, read_records, with_dates
from dcse_dist.errors import InputError

Fields = Mapping[str, Mapping[str, str]]  # by a document's `source`
_DATE, _FOLDER = "\0date", "\0folder"  # keys that no column has
_MOST_NAMED = 5


def file_fields(sources: Sequence[str], catalogue: str | None, log: Callable[[str], None]) -> Fields:
    """For those of the `sources` that have any."""
    fields = _join(catalogue, sources, log) if catalogue else {}
    folders = {posixpath.dirname(without_query(source)) for source in sources}
    uses = Counter(_folded(ending) for folder in folders for ending in _endings(folder))
    for source in sources:
        folder = posixpath.dirname(without_query(source))
        name = next((ending for ending in _endings(folder) if uses[_folded(ending)] == 1), folder)
        if "/" in name:  # a/letters, as there is a b/letters too
            fields.setdefault(source, {})[_FOLDER] = name
    return fields


def described(documents: pa.Table, fields: Fields) -> pa.Table:
    """`documents` with the fields of their files in `metadata` and `date`."""
    if not fields:
        return documents
    rows = documents.select(["source", "date", "metadata"]).to_pylist()
    for row in rows:
        added, metadata = dict(fields.get(row["source"], {})), dict(row["metadata"] or ())
        if (folder := added.pop(_FOLDER, "")) and folder.endswith(f"/{metadata.get('folder')}"):
            metadata["folder"] = folder
        row["date"] = added.pop(_DATE, row["date"])
        row["metadata"] = {name: text for name, text in metadata.items() if not matching_columns(added, name)} | added
    for name in ("date", "metadata"):
        column = pa.array([row[name] for row in rows], documents[name].type)
        documents = documents.set_column(documents.column_names.index(name), name, column)
    return documents


def _join(path: str, sources: Sequence[str], log: Callable[[str], None]) -> dict[str, dict[str, str]]:
    """A file goes by any ending of its path, with or without its suffix. The column that names most is the key."""
    files = defaultdict(list)
    for source in sources:
        for ending in _endings(_folded(without_query(source))):
            for name in {ending, posixpath.splitext(ending)[0]}:
                files[name].append(source)
    with open_table(path, ()) as (table, kind):
        rows = list(with_dates(path, (row for row in read_records(table, kind, ()) if isinstance(row, Row))))
    names: defaultdict[str, set[str]] = defaultdict(set)
    for row, _ in rows:
        if row.problem:
            raise InputError(f"{path}, {row.location}: {row.problem}")
        for column, value in row.fields.items():
            names[column] |= {_folded(spelled(value))} & files.keys()
    key = max(names, key=lambda column: (len(names[column]), any("." in name for name in names[column])), default="")
    if not names[key]:
        raise InputError(f'{path}: no column holds the name of an input file, such as "{_endings(sources[0])[0]}"')

    joined: dict[str, dict[str, str]] = {}
    unmatched = []
    for row, date in rows:
        name = spelled(row.fields.pop(key, None))
        for column in matching_columns(row.fields, "date") if date else ():
            del row.fields[column]
        own, found = as_metadata(row.fields) | ({_DATE: date} if date else {}), files.get(_folded(name), [])
        if len(found) > 1:
            raise InputError(
                f'{path}, {row.location}: "{name}" fits {found[0]} and {found[1]}. Write more of its path.'
            )
        if not found:
            unmatched.append(f'{row.location} ("{name}")')
        elif joined.setdefault(found[0], own) != own:
            raise InputError(f'{path}, {row.location}: an earlier row says something else of "{name}". Keep one.')
    missed = [source for source in sources if source not in joined]
    for what, lone in (("rows that name no file with a document", unmatched), ("files that no row names", missed)):
        if lone:
            more = ", ..." * (len(lone) > _MOST_NAMED)
            log(f"Warning: {path}: {what} ({len(lone):,}): {', '.join(lone[:_MOST_NAMED])}{more}")
    return joined


def _endings(path: str) -> list[str]:
    """c, b/c, a/b/c"""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/").removeprefix("./")
