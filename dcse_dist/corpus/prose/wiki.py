"""The <doc> files that WikiExtractor makes of a Wikipedia dump."""

import html
from collections.abc import Iterator

from dcse_dist.corpus.cleaning import clean_text
from dcse_dist.corpus.document import Document, Rejected
from dcse_dist.corpus.elements import split_elements
from dcse_dist.corpus.limits import MAX_RECORD
from dcse_dist.corpus.streams import Source


def read_wiki(source: Source) -> Iterator[Document | Rejected]:
    for element in split_elements(source.chunks(), "doc", MAX_RECORD):
        if isinstance(element, Rejected):
            yield element
            continue
        metadata = {name: html.unescape(element.attribute(name)) for name in ("title", "url")}
        heading, _, rest = element.body.lstrip().partition("\n")
        text = rest if html.unescape(heading).strip() == metadata["title"] else element.body
        yield Document(element.attribute("id"), element.location, clean_text(text), metadata=metadata)
