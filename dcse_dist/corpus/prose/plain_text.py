"""Text files: one document, or several with a line between them."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from dcse_dist.corpus.cleaning import text_document
from dcse_dist.corpus.document import WHOLE_FILE, Document, Rejected
from dcse_dist.corpus.formats import Format
from dcse_dist.corpus.limits import MAX_RECORD, too_long
from dcse_dist.corpus.prose.gutenberg import without_licence
from dcse_dist.corpus.prose.markdown import markdown_document
from dcse_dist.corpus.prose.speakers import with_turns_apart
from dcse_dist.corpus.prose.subtitles import dialogue
from dcse_dist.corpus.streams import Source, split_lines

_FIX = "name the line between its documents with --separator, or use JSON Lines"
_GOES_ON = re.compile(r"""["'“‘—-]|(?:He|She|They|It|But|And|Then|So|His|Her|That|This)\b""")


def read_plain_text(source: Source, kind: Format, separator: str | None) -> Iterator[Document | Rejected]:
    for location, text in _pieces(source, separator):
        if text is None:
            yield Rejected(location, f"{too_long(MAX_RECORD)}; {_FIX}")
        elif kind is Format.SUBTITLES:
            yield dialogue(location, text)
        elif kind is Format.MARKDOWN:
            yield markdown_document(location, text)
        else:
            document = text_document(location, body := without_licence(text))
            if location == WHOLE_FILE and separator and separator in body:
                document.warning = f'read as one document: "{separator}" ends one only where it has a line to itself'
            elif location == WHOLE_FILE and body == text:
                document.warning = _repeated_line(text, document.text) or _lone_lines(text.strip())
            yield document


def _pieces(source: Source, separator: str | None) -> Iterator[tuple[str, str | None]]:
    """Each document's place and text; None for one over the limit."""
    if separator is None:
        yield WHOLE_FILE, source.text(_FIX)
        return
    separator = re.sub(r"(?:\\r|\r)?(?:\\n|\n)", "\n", separator)  # a shell hands on a backslash and an n
    numbered = enumerate(split_lines(source.chunks(), MAX_RECORD), 1)
    if separator == "\n":
        yield from ((f"line {number}", line) for number, line in numbered if line is None or line.strip())
        return
    lines: list[str] = []
    first, size, is_cut = 0, 0, False
    for number, line in chain(numbered, [(0, separator)]):
        if line is not None and line.strip() == separator.strip():
            is_cut |= number > 0
            if first:
                yield f"line {first}" if is_cut else WHOLE_FILE, "\n".join(lines) if size <= MAX_RECORD else None
            lines, first, size = [], 0, 0
        elif first or line is None or line.strip():
            first = first or number
            size += MAX_RECORD + 1 if line is None else len(line) + bool(lines)
            if size <= MAX_RECORD:
                lines.append(line or "")


def _repeated_line(text: str, cleaned: str) -> str:
    """A warning, if a line that is no sentence keeps coming back. Most likely it is the file's last or first."""
    lines = list(filter(None, map(str.strip, text.split("\n"))))
    found = [
        (line == lines[-1], line == lines[0], not line[0].isalnum(), times, line)
        for line, times in Counter(lines).items()
        if times > 1 and len(line) <= 100 and not re.search(r"""\d|\w[.,;:!?]+["'’”)]*$""", line)
    ]
    *signs, times, line = max(found, default=(False, 0, ""))
    if times < (2 if any(signs) else 3) or (line.isascii() and cleaned.count(line) < 2):  # a running head is gone
        return ""
    fix = f"If it stands between documents, add --separator={shlex.quote(line)}"
    return f'read as one document, but the line "{line}" comes {times} times. {fix}'


def _lone_lines(text: str) -> str:
    """A warning, if the lines are unbroken sentences that seldom go on from the line before, as paragraphs do."""
    lines = text.split("\n", 1000)[:1000]
    if len(lines) < 3 or not all(map(str.strip, lines)) or with_turns_apart(text) != text:
        return ""
    # In wrapped text, most lines end in mid-sentence and are about as long as the longest.
    width, is_small = max(map(len, lines)), text[0].islower()
    wrapped = sum(len(line) > 0.8 * width and line[-1].isalpha() for line in lines)
    going_on = sum(bool(_GOES_ON.match(line)) or (line[0].islower() and not is_small) for line in lines[1:])
    if max(wrapped, going_on) > 0.4 * len(lines) or sum(len(line.split()) > 4 for line in lines) < 0.7 * len(lines):
        return ""
    return "read as one document, but its lines seem to stand alone. If each is a document, add --separator '\\n'"
