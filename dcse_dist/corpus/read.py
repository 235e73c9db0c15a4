"""Read a file of any supported format."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import IO

from dcse_dist.corpus.archives import is_archive, read_members
from dcse_dist.corpus.confined import confined
from dcse_dist.corpus.dates import iso_date
from dcse_dist.corpus.document import WHOLE_FILE, Document, Item, Rejected, Skipped, Unreadable
from dcse_dist.corpus.files import shown_path, without_query
from dcse_dist.corpus.formats import TABLE_FORMATS, Format, detect_format, is_documentation
from dcse_dist.corpus.limits import UnreadableFile
from dcse_dist.corpus.metadata import as_metadata, encodable, partition_fields
from dcse_dist.corpus.parsed.conllu import read_conllu
from dcse_dist.corpus.parsed.corenlp_xml import read_annotated_gigaword, read_corenlp_xml
from dcse_dist.corpus.prose.epub import load_epub
from dcse_dist.corpus.prose.extract import Extract
from dcse_dist.corpus.prose.gigaword import read_gigaword
from dcse_dist.corpus.prose.mail import read_mail
from dcse_dist.corpus.prose.pdf import load_pdf
from dcse_dist.corpus.prose.plain_text import read_plain_text
from dcse_dist.corpus.prose.web import web_article
from dcse_dist.corpus.prose.wiki import read_wiki
from dcse_dist.corpus.prose.word import load_word
from dcse_dist.corpus.prose.xml import xml_texts
from dcse_dist.corpus.records import CellCleaner, matching_columns
from dcse_dist.corpus.streams import Source, open_file
from dcse_dist.corpus.tables.read import read_table
from dcse_dist.errors import InputError

REVISION = 4  # raise it when the same file gives other documents

_LOADERS = {Format.PDF: (load_pdf, "PDF"), Format.WORD: (load_word, "Word file"), Format.EPUB: (load_epub, "EPUB")}


@dataclass(frozen=True)
class ReadOptions:
    doc_types: tuple[str, ...] = ("story",)  # Gigaword's types to keep
    text_column: str | None = None  # "text" unless given
    pair_columns: tuple[str, str] | None = None
    separator: str | None = None  # the line that ends a document inside a text file
    clean: CellCleaner | None = None  # for the cells of `pair_columns`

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
    name = without_query(path)
    return _accounted(_read_archive(name, file, options) if is_archive(name) else _read(path, file, options))


def _accounted(items: Iterator[Item]) -> Iterator[Item]:
    """The items of a file, and one more if it has none or cannot be read to its end."""
    item, last = None, None
    try:
        for item in items:
            last = last if isinstance(item, Skipped) else item.location
            yield item
        if item is None:
            yield Skipped("file without records")
    except UnreadableFile as error:
        yield Unreadable(f"after {last}" if last else WHOLE_FILE, str(error))


def _read_archive(path: str, file: IO[bytes], options: ReadOptions) -> Iterator[Item]:
    for name, content in read_members(path, file):
        if isinstance(content, Rejected | Skipped):
            items: Iterable[Item] = [content]
        else:
            items = _accounted(_read(f"{path}/{name}", content, options, is_member=True))
        for item in items:
            yield replace(item, location=f"{shown_path(name)}, {item.location}") if isinstance(item, Rejected) else item


def _read(path: str, file: IO[bytes], options: ReadOptions, is_member: bool = False) -> Iterator[Item]:
    source = Source(path, file, is_member)
    if is_documentation(source):
        yield Skipped("documentation file")
        return
    kind, shown = detect_format(source, options.columns), shown_path(path)
    folder, name = os.path.split(without_query(shown))
    partition = partition_fields(folder)
    for item in _read_format(source, kind, options):
        if isinstance(item, Document):
            own_name = name if item.location == WHOLE_FILE else item.name.strip()
            item.name, item.source = encodable(own_name or f"{name}, {item.location}"), shown
            if item.sentences or kind not in TABLE_FORMATS:  # a row has fields of its own to say where it belongs
                item.metadata = as_metadata({"folder": os.path.basename(folder)} | item.metadata)
            if partition:
                item.date = item.date or iso_date(partition.get("date"))
                lacking = {key: text for key, text in partition.items() if not matching_columns(item.metadata, key)}
                item.metadata = as_metadata(item.metadata | lacking)
        yield Skipped("empty document") if isinstance(item, Document) and not item.text else item


def _read_format(source: Source, kind: Format, options: ReadOptions) -> Iterable[Item]:
    if kind is Format.EMPTY:
        source.raise_if_damaged()
        return [Skipped("empty file")]
    if kind in TABLE_FORMATS:
        return read_table(source, kind, options.columns, options.clean)
    if options.pair_columns:
        raise InputError(
            f"{source.path}: --pair-columns needs a table (CSV, TSV, JSON Lines, Parquet, Arrow or xlsx) with the "
            f'columns "{options.pair_columns[0]}" and "{options.pair_columns[1]}", but this is {kind.value}'
        )
    match kind:
        case Format.GIGAWORD:
            return read_gigaword(source, options.doc_types)
        case Format.ANNOTATED_GIGAWORD:
            return read_annotated_gigaword(source, options.doc_types)
        case Format.CORENLP_XML:
            return read_corenlp_xml(source)
        case Format.CONLLU:
            return read_conllu(source)
        case Format.WIKI:
            return read_wiki(source)
        case Format.MAIL | Format.MAILBOX:
            return read_mail(source, kind is Format.MAILBOX)
        case Format.HTML:
            return [web_article(source.text("split it, or give its text")).document()]
        case Format.XML:
            return map(Extract.document, xml_texts(source.text("split it, or give its text")))
        case Format.PDF | Format.WORD | Format.EPUB:
            load, thing = _LOADERS[kind]
            with source.on_disk() as path:
                return [confined(load, path, thing, "split it, or save it as text").document()]
        case _:  # text, subtitles or Markdown
            return read_plain_text(source, kind, options.separator)
