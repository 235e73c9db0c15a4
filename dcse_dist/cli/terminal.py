"""Text from a corpus or a shared model, made safe to print."""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence

_INDENT = " " * 10
_MOST_NAMED = 8


def printable(text: str) -> str:
    """One line, without the characters that move a cursor, recolour a terminal or reverse the text."""
    return "".join(sign for sign in " ".join(text.split()) if unicodedata.category(sign) not in ("Cc", "Cf", "Cs"))


def labelled(phrase: str, label: str) -> str:
    """The label is what tables and `--merge` know an event by."""
    return printable(phrase + f" [{label}]" * (label != phrase))


def who(actors: Sequence[str]) -> str:
    """Whom `--actor` was taken for."""
    more = len(actors) - _MOST_NAMED
    return printable(", ".join(actors[:_MOST_NAMED])) + f" and {more:,} more" * (more > 0)


def quotation(text: str, most_characters: int = 2000) -> str:
    shortened = textwrap.shorten(printable(text), most_characters, placeholder=" ...")
    return textwrap.fill(shortened, 100, initial_indent=f"{_INDENT}| ", subsequent_indent=f"{_INDENT}| ")


def quoted_passages(cells: Iterable[Mapping[str, str]]) -> Iterator[str]:
    """From the column `examples`."""
    for cell in cells:
        yield quotation(cell["marked"])
        yield f"{_INDENT}  -- {printable(cell['document'])}" + f" (here {printable(cell['note'])})" * bool(cell["note"])
