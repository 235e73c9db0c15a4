"""What a library gets out of a file, and the document that it becomes."""

from dataclasses import dataclass

from dcse_dist.corpus.cleaning import text_document
from dcse_dist.corpus.dates import iso_date
from dcse_dist.corpus.document import WHOLE_FILE, Document
from dcse_dist.corpus.limits import MAX_RECORD, UnreadableFile, too_long
from dcse_dist.corpus.prose.gutenberg import without_licence


@dataclass
class Extract:
    text: str  # a blank line ends a paragraph and a form feed a page; a footnote's mark is written [1]
    title: str | None = None
    author: str | None = None
    date: str | None = None  # as the file spells it
    location: str = WHOLE_FILE

    def __post_init__(self) -> None:
        if len(self.text) > MAX_RECORD:
            raise UnreadableFile(f"its text is {too_long(MAX_RECORD)}; split it")

    def document(self) -> Document:
        """As in a table, what is no full date stays in the metadata."""
        document = text_document(self.location, without_licence(self.text))
        document.date = iso_date(self.date)
        fields = {"title": self.title, "author": self.author, "date": None if document.date else self.date}
        document.metadata = {name: " ".join(text.split()) for name, text in fields.items() if text}
        return document
