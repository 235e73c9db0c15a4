"""TEI, and XML of any other kind: the text of its elements, without header and notes."""

import html
import re
from typing import Any

from dcse_dist.corpus.document import WHOLE_FILE
from dcse_dist.corpus.prose.extract import Extract
from dcse_dist.corpus.prose.markup import parse_xml, tree_text

_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z]\w{1,30};")
_RECORDS = re.compile(r"tei|story|article|doc|document|record|row|post|entry|letter|report|message|review|tale")
_PARTS = re.compile(r"p|para\w*|div\d?|chap\w*|sec\w*|part|page|act|scene|sp|speech|turn|u|l|lg|line|s|sentence|text")
_PARAGRAPHS = ("p", "para", "paragraph", "head", "l", "u", "ab", "s")  # whatever is inside them is in their line
_BLOCKS = ("p", "para", "paragraph", "head", "item", "lg")
_HEADERS = ("teiheader", "header", "meta", "metadata", "info", "front", "back")
_FIELDS = ("title", "author", "date")
# Notes and what else is not the running text; of an editor's two readings, the original.
_ASIDES = (*_HEADERS, "note", "footnote", "fn", "fw", "figure", "del", "facsimile", "standoff", "binary", "style")
_ORIGINALS = ("sic", "orig", "abbr")


def xml_texts(markup: str) -> list[Extract]:
    """One for each record, if the root holds like elements that are no parts of one text. Else one for all."""
    markup = _ENTITY.sub(lambda entity: html.escape(html.unescape(entity[0])), markup)  # a DTD would declare them
    root = parse_xml(markup.lstrip().encode(errors="replace"), "utf-8")
    for node in root.iter("{*}*"):
        node.tag = re.sub(r"^\{.*\}|^.*:", "", node.tag).lower()
    children = [node for node in root.iterchildren("*") if node.tag not in (*_ASIDES, *_FIELDS)]
    records = [
        node for node in children if _RECORDS.fullmatch(node.tag) or (len(node) and not _PARTS.fullmatch(node.tag))
    ]
    if len(records) < 2 or len(records) < len(children) or len({node.tag for node in records}) > 1:
        return [_extract(root, WHOLE_FILE)]
    return [_extract(record, f"line {record.sourceline}, record {number}") for number, record in enumerate(records, 1)]


def _extract(root: Any, location: str) -> Extract:
    for node in root.iter("lb", "pb", "cb"):
        if node.get("break") == "no":  # inside a word
            before = node.getprevious()
            holder, side = (node.getparent(), "text") if before is None else (before, "tail")
            setattr(holder, side, (getattr(holder, side) or "").rstrip().removesuffix("-"))
            node.tag, node.tail = "joined", (node.tail or "").lstrip()
    inline: set[Any] = set()
    for node in root.iter("*"):
        is_mixed = any(text and text.strip() for text in (node.text, *(child.tail for child in node)))
        if is_mixed or node.tag in _PARAGRAPHS or (node in inline and node.tag not in _BLOCKS):
            inline.update(node)

    def is_block(node: Any) -> bool:
        return node.tag in _BLOCKS or (node not in inline and node.tag not in ("l", "s", "pb", "lb", "joined"))

    def is_left_out(node: Any) -> bool:
        parent = node.getparent()
        is_field = node.tag in (*_FIELDS, "id") and parent is root and node not in inline
        return is_field or node.tag in _ASIDES or (node.tag in _ORIGINALS and parent.tag == "choice")

    for node in root.iter("l", "s"):
        node.tail = " " + (node.tail or "")
    title, author, date = (_field(root, name) for name in _FIELDS)
    return Extract(tree_text(root, is_block, is_left_out), title, author, date, location)


def _field(root: Any, name: str) -> str | None:
    """In TEI, the date of the source and not that of the edition."""
    within = (
        (f"teiheader//{part}" for part in ("creation", "correspdesc", "sourcedesc"))
        if name == "date"
        else _HEADERS[:-1]
    )
    for path in (name, *(f"{part}//{name}" for part in within)):
        if (node := root.find(path)) is not None:
            return str(node.get("when") or "".join(node.itertext()))
    return str(root.get(name, ""))
