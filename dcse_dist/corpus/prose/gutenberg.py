"""Project Gutenberg's books without header and licence, and a Fairy Book cut into its stories."""

import re

_START = re.compile(
    r"^ *\*\*\* ?START OF TH[^*\n]{0,30}PROJECT GUTENBERG(?:[^*]{0,300}\*\*\*)?.*|^\*END[* ]THE SMALL PRINT.*",
    re.M | re.I,
)
_END = re.compile(r"^ *(?:\*\*\* ?)?End of (?:th\w+ )?(?:copyrighted )?Project Gutenberg", re.M | re.I)
_CREDIT = re.compile(
    r"\s*+(?:Produced|Transcribed|(?:This )?e-?(?:text|book) (?:was )?pr\w+) (?:by|from)(?:.*\S.*\n)+", re.I
)
_GAP = re.compile(r"\n{4,}|\n{3}(?=[A-Z ]+\n\nONCE upon)")  # the Red Fairy Book has one narrow gap
_ILLUSTRATION = re.compile(r"\[(?:Illustration|Footnote)[^\]]{0,20000}\]")
_NOTE_MARK = re.compile(r"\(\d+\)|\[\d+\]|\[FN#\d+\]")
_NOT_A_STORY = re.compile(r"preface|contents|illustrations|plates|reader|transcriber|fairy book", re.I)
_PART = re.compile(r"(?:chapter|part)\b.*|[ivx]+\.?", re.IGNORECASE)
_MIN_WORDS = 150


def without_licence(text: str) -> str:
    """The body of each book in `text`, without its credit and captions. Any other text stays as it is."""
    if not any(word in text for word in ("GUTENBERG", "Gutenberg", "SMALL PRINT")):  # spares most texts the search
        return text
    if not _START.search(text) and not any("***" in mark for mark in _END.findall(text)):
        return text
    bodies = []
    for number, piece in enumerate(_END.split(text.replace("\r\n", "\n"))):
        *header, body = _START.split(piece)
        if header or not number:  # else it is the licence
            credit = _CREDIT.match(body)
            bodies.append(_ILLUSTRATION.sub("", body[credit.end() if credit else 0 :]))
    return "\n\n".join(bodies)


def book_body(content: bytes) -> str | None:
    """The text between Gutenberg's header and its licence; None if the file is not a whole book."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("latin-1")
    text = "\n".join(line.rstrip() for line in text.splitlines())
    start = _START.search(text)
    if not start or not (end := _END.search(text, start.end())):
        return None
    return re.split(r"(?im)^End of (?:the )?\w+ Fairy Book", text[start.end() : end.start()])[0]


def split_stories(body: str) -> list[tuple[str, str]]:
    """Title and text. A story starts at a heading that follows three or more blank lines."""
    sections: list[tuple[str, list[str]]] = [("", [])]
    for block in _GAP.split(body):
        paragraphs = [part for part in _ILLUSTRATION.sub("", block).strip("\n").split("\n\n") if part.strip()]
        if paragraphs and (title := _title(paragraphs[0])):
            del paragraphs[0]
            if not _PART.fullmatch(title):
                sections.append((title, []))
        sections[-1][1].extend(part.strip("\n") for part in paragraphs)
    stories = [(title, _story_text(paragraphs)) for title, paragraphs in sections[1:]]
    return [
        (title, text) for title, text in stories if len(text.split()) >= _MIN_WORDS and not _NOT_A_STORY.search(title)
    ]


def _title(paragraph: str) -> str | None:
    title = " ".join(_NOTE_MARK.sub("", paragraph).replace("_", "").split())
    words = re.findall(r"[^\W\d][\w']*", title.partition(" (")[0])
    capitalised = sum(word[0].isupper() for word in words)
    if len(title) > 120 or not words or title[0] in "[(" or capitalised < 0.3 * len(words):
        return None
    return title.partition(" (")[0].removesuffix(".")


def _story_text(paragraphs: list[str]) -> str:
    """Without footnotes, and without the note on the tale's source."""
    kept = [
        paragraph
        for paragraph in paragraphs
        if not _NOTE_MARK.match(paragraph.lstrip())
        and not re.fullmatch(r"\s*[\[(].{0,300}[\])]\.?", paragraph, re.DOTALL)
    ]
    return _NOTE_MARK.sub("", "\n\n".join(kept))
