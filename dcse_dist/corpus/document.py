"""What readers yield and parsers fill in."""

from collections import Counter
from dataclasses import dataclass, field

WHOLE_FILE = "whole file"  # the location of a document that is its file


@dataclass
class Sentence:
    """One dependency tree. The lists have an item a word, and indexes are 0-based.

    Readers and parsers give labels as their source has them; `parsing.labels` turns them into
    Universal Dependencies, which is what `parses/` holds.
    """

    words: list[str]
    lemmas: list[str]
    upos: list[str]  # "" where the source has Penn tags only
    xpos: list[str]  # Penn Treebank tags; "" where the source has none
    heads: list[int]  # -1 at the one root
    deprels: list[str]
    entities: list[int]  # the chain whose mention the word heads, else -1
    spaces: list[bool]  # whether a space follows the word
    paragraph: int = 0
    feats: list[str] | None = None  # as CoNLL-U writes them, "" for none; None if the source has no features

    @property
    def text(self) -> str:
        return "".join(word + " " * space for word, space in zip(self.words, self.spaces, strict=True)).strip()


@dataclass
class Document:
    name: str  # the record's own id, else its file's name and its place
    location: str  # where in the file, as a user would look for it: "line 12", "row 3"
    text: str  # cleaned: one line a paragraph, paragraphs joined by a blank line
    date: str | None = None  # ISO 8601
    sentences: list[Sentence] | None = None  # input that comes parsed
    has_coreference: bool = False  # whether `sentences` come with their chains
    is_pair: bool = False  # a ready-made pair: `text` has exactly two paragraphs, x and y
    metadata: dict[str, str] = field(default_factory=dict)  # the record's other scalar fields; `folder` for a file
    source: str = ""  # its file; inside an archive, the archive's path and then the member's
    n_records: int = 1  # what it weighs against rejected records: in CoNLL-U, a record is a sentence
    warning: str = ""  # a doubt about how its file was read
    cleaned: Counter[str] = field(default_factory=Counter)  # what was removed or mended, and how often


@dataclass
class Rejected:
    """A record that could not be used."""

    location: str
    reason: str


class Unreadable(Rejected):
    """A file, or the rest of one, that could not be read: nobody knows how many records are lost with it."""


@dataclass
class Skipped:
    """A sound record, or a whole file, that the settings leave out. It is counted under `reason`."""

    reason: str


Item = Document | Rejected | Skipped  # what a reader yields
