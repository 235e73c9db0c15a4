"""The SGML of English Gigaword, editions 1 to 5."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from dcse_dist.corpus.cleaning import clean_paragraph, clean_text
from dcse_dist.corpus.dates import iso_date
from dcse_dist.corpus.document import Document, Item, Rejected, Skipped
from dcse_dist.corpus.elements import Element, split_elements
from dcse_dist.corpus.limits import MAX_RECORD
from dcse_dist.corpus.streams import Source

_TEXT_START = re.compile(r"<TEXT\s*>", re.IGNORECASE)
_TEXT_END = re.compile(r"</TEXT\s*>", re.IGNORECASE)
_PARAGRAPH = re.compile(r"</?P\s*>", re.IGNORECASE)
_HEADING = re.compile(r"<(HEADLINE|DATELINE|ANNOTATION)\s*>([^<]*)</\1\s*>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Z_]+>")
_NUMBER = re.compile(r"<DOCNO>([^<]*)</DOCNO>", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)(\d{8})\.\d")
_XML_ENTITY = re.compile(r"&(?:amp|lt|gt|apos|quot);", re.IGNORECASE)
_TYPESETTING_CODE = re.compile(r"&(?:[A-Z]{2}|Cx[0-9a-f]{2});")
_NEWSROOM_MARK = re.compile(
    r"\((?:MORE|STORY\s+CAN\s+END\s+HERE[A-Z\s.,_-]{0,80}|OPTIONAL\s+[A-Z\s.,]{0,40}"
    r"|(?:BEGIN|END)\s+(?:OPTIONAL\s+TRIM|ITAL(?:ICS?)?|BOLD)|BC-[^()]{0,120})\)"
)
_SPELLED_SYMBOLS = {
    "(UNDERSCORE)": "_",
    "(TILDE)": "~",
    "(ASTERISK)": "*",
    "(AT SIGN)": "@",
    "(EQUALS)": "=",
    "(BEGIN BRACKET)": "[",
    "(END BRACKET)": "]",
}
_SPELLED_SYMBOL = re.compile("|".join(re.escape(name).replace(r"\ ", r"\s") for name in _SPELLED_SYMBOLS))


def read_gigaword(source: Source, doc_types: Sequence[str]) -> Iterator[Item]:
    for element in split_elements(source.chunks(), "DOC", MAX_RECORD):
        if isinstance(element, Rejected):
            yield element
        elif skipped := unwanted_type(element, doc_types):
            yield skipped
        elif start := _TEXT_START.search(element.body):
            number = _NUMBER.search(element.body)
            name = element.attribute("id") or (number[1].strip() if number else "")
            text = _TEXT_END.split(element.body[start.end() :], maxsplit=1)[0]
            headings = {tag.lower(): words for tag, words in _HEADING.findall(element.body, 0, start.start())}
            metadata = wire_metadata(element) | {tag: clean_paragraph(words) for tag, words in headings.items()}
            yield Document(name, element.location, _plain_text(text), date_in_id(name), metadata=metadata)
        else:
            yield Rejected(element.location, "<DOC> has no <TEXT>")


def unwanted_type(element: Element, doc_types: Sequence[str]) -> Skipped | None:
    kind = element.attribute("type").lower() or "story"
    return None if kind in map(str.lower, doc_types) else Skipped(f"document type {kind}")


def wire_metadata(element: Element) -> dict[str, str]:
    agency = re.match(r"[A-Z]{3}(?=_[A-Z]{3}_\d|\d{8})", element.attribute("id"))
    return {"type": element.attribute("type"), "agency": agency[0] if agency else ""}


def date_in_id(name: str) -> str | None:
    """The date in NYT_ENG_19940701.0001, or in the first edition's NYT19940701.0001."""
    match = _DATE.search(name)
    return iso_date(match[1]) if match else None


def _plain_text(markup: str) -> str:
    markup = _XML_ENTITY.sub(lambda entity: entity[0].lower(), _HEADING.sub("", markup))
    markup = _TYPESETTING_CODE.sub(" ", markup.replace("&MD;", " -- "))
    markup = _SPELLED_SYMBOL.sub(lambda name: _SPELLED_SYMBOLS[" ".join(name[0].split())], markup)
    markup = markup.replace(" _ ", " -- ")  # the wire's dash
    paragraphs = [_without_marks(paragraph) for paragraph in _PARAGRAPH.split(markup)]
    if len(paragraphs) == 1:
        return clean_text(paragraphs[0])
    return "\n\n".join(filter(None, map(clean_paragraph, paragraphs)))


def _without_marks(paragraph: str) -> str:
    lines = (line for line, _ in groupby(paragraph.split("\n")))  # the wire sometimes sent a line twice
    return _NEWSROOM_MARK.sub("", _TAG.sub("", "\n".join(lines)))
