"""From a file that a library loads whole to its documents."""

from collections.abc import Iterator

from dcse_dist.corpus.confined import confined
from dcse_dist.corpus.document import Document
from dcse_dist.corpus.formats import Format
from dcse_dist.corpus.prose.epub import load_epub
from dcse_dist.corpus.prose.extract import Extract
from dcse_dist.corpus.prose.pdf import load_pdf
from dcse_dist.corpus.prose.web import web_article
from dcse_dist.corpus.prose.word import load_word
from dcse_dist.corpus.prose.xml import xml_texts
from dcse_dist.corpus.streams import Source

_PACKED = {Format.PDF: (load_pdf, "PDF"), Format.WORD: (load_word, "Word file"), Format.EPUB: (load_epub, "EPUB")}


def read_prose(source: Source, kind: Format) -> Iterator[Document]:
    if kind in _PACKED:
        load, thing = _PACKED[kind]
        with source.on_disk() as path:
            extracts = [confined(load, path, thing, "split it, or save it as text")]
    else:
        markup = source.text("split it, or give its text")
        extracts = [web_article(markup)] if kind is Format.HTML else xml_texts(markup)
    return map(Extract.document, extracts)
