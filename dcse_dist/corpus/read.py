"""Read a file of any supported format."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from dcse_dist.corpus.archives import is_archive, read_members
from dcse_dist.corpus.conllu import read_conllu
from dcse_dist.corpus.corenlp_xml import read_annotated_gigaword, read_corenlp_xml
from dcse_dist.corpus.document import WHOLE_FILE, Document, Rejected, Skipped
from dcse_dist.corpus.files import shown_path
from dcse_dist.corpus.formats import TABLE_FORMATS, Format, UnknownFormat, detect_format, is_documentation
from dcse_dist.corpus.gigaword import read_gigaword
from dcse_dist.corpus.metadata import as_metadata, encodable
from dcse_dist.corpus.pair_table import read_pair_table
from dcse_dist.corpus.plain_text import read_plain_text
from dcse_dist.corpus.records import Clean
from dcse_dist.corpus.streams import DamagedFile, Source, open_file
from dcse_dist.corpus.tables import read_table
from dcse_dist.corpus.wiki import read_wiki
from dcse_dist.errors import InputError

__all__ = ["ReadOptions", "read_file", "read_pair_table"]

REVISION = 2  # raise it when the same file gives other documents

Item = Document | Rejected | Skipped


@dataclass(frozen=True)
class ReadOptions:
    doc_types: tuple[str, ...] = ("story",)  # Gigaword's types to keep
    text_column: str | None = None  # "text" unless given
    pair_columns: tuple[str, str] | None = None
    separator: str | None = None  # the line that ends a document inside a text file
    clean: Clean = None  # for the cells of `pair_columns`

    @property
    def columns(self) -> tuple[str, ...]:
        return self.pair_columns or (self.text_column or "text",)


def read_file(path: str, options: ReadOptions) -> Iterator[Item]:
    """Stream a file's documents, and say what was left out. Every file gives at least one item.

    Raises InputError, possibly after other items, if the whole file is ambiguous or lacks a column.
    """
    with open_file(path) as file:
        yield from read_opened(path, file, options)


def read_opened(path: str, file: IO[bytes], options: ReadOptions) -> Iterator[Item]:
    return _accounted(_read_archive(path, file, options) if is_archive(path) else _read(path, file, options))


def _accounted(items: Iterator[Item]) -> Iterator[Item]:
    item, last = None, None
    try:
        for item in items:
            last = last if isinstance(item, Skipped) else item.location
            yield item
        if item is None:
            yield Skipped("file without records")
    except (DamagedFile, UnknownFormat) as error:
        yield Rejected(f"after {last}" if last else WHOLE_FILE, str(error))


def _read_archive(path: str, file: IO[bytes], options: ReadOptions) -> Iterator[Item]:
    for name, content in read_members(path, file):
        if isinstance(content, Rejected | Skipped):
            items: Iterator[Item] = iter([content])
        else:
            items = _accounted(_read(f"{path}/{name}", content, options, is_member=True))
        for item in items:
            yield Rejected(f"{shown_path(name)}, {item.location}", item.reason) if isinstance(item, Rejected) else item


def _read(path: str, file: IO[bytes], options: ReadOptions, is_member: bool = False) -> Iterator[Item]:
    source = Source(path, file, is_member)
    if is_documentation(source):
        yield Skipped("documentation file")
        return
    kind, shown = detect_format(source, options.columns), shown_path(path)
    folder, name = os.path.split(shown)
    for item in _read_format(source, kind, options):
        if isinstance(item, Document):
            own_name = name if item.location == WHOLE_FILE else item.name.strip()
            item.name, item.source = encodable(own_name or f"{name}, {item.location}"), shown
            if item.sentences or kind not in TABLE_FORMATS:  # a row has fields of its own to say where it belongs
                item.metadata = as_metadata({"folder": os.path.basename(folder)} | item.metadata)
        yield Skipped("empty document") if isinstance(item, Document) and not item.text else item


def _read_format(source: Source, kind: Format, options: ReadOptions) -> Iterator[Item]:
    if kind is Format.EMPTY:
        source.raise_if_damaged()
        return iter([Skipped("empty file")])
    if kind in TABLE_FORMATS:
        return read_table(source, kind, options.columns, options.clean)
    if options.pair_columns:
        raise InputError(
            f"{source.path}: --pair-columns needs a table (CSV, TSV, JSON Lines, Parquet, Arrow or xlsx) with the "
            f'columns "{options.pair_columns[0]}" and "{options.pair_columns[1]}", but this is {kind.value}'
        )
    if kind is Format.GIGAWORD:
        return read_gigaword(source, options.doc_types)
    if kind is Format.ANNOTATED_GIGAWORD:
        return read_annotated_gigaword(source, options.doc_types)
    if kind in (Format.TEXT, Format.SUBTITLES):
        return read_plain_text(source, options.separator, kind is Format.SUBTITLES)
    return {Format.CORENLP_XML: read_corenlp_xml, Format.CONLLU: read_conllu, Format.WIKI: read_wiki}[kind](source)
