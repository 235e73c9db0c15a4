"""The XML that Stanford CoreNLP writes, and its dialect in Annotated Gigaword."""

import itertools
from collections.abc import Iterator, Sequence
from typing import cast
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from dcse_dist.corpus.dates import iso_date
from dcse_dist.corpus.document import Document, Item, Rejected, Sentence
from dcse_dist.corpus.elements import Element, split_elements
from dcse_dist.corpus.limits import MAX_PARSED_RECORD, MAX_XML_DEPTH, BadRecord
from dcse_dist.corpus.prose.gigaword import date_in_id, unwanted_type, wire_metadata
from dcse_dist.corpus.streams import Source
from dcse_dist.corpus.trees import MarkedSpan, Token, add_arcs, build_document, build_sentence

_FEED = 1 << 16


def read_corenlp_xml(source: Source) -> Iterator[Document | Rejected]:
    for element in split_elements(source.chunks(), "document", MAX_PARSED_RECORD):
        yield element if isinstance(element, Rejected) else _read_element(element)


def read_annotated_gigaword(source: Source, doc_types: Sequence[str]) -> Iterator[Item]:
    for element in split_elements(source.chunks(), "DOC", MAX_PARSED_RECORD):
        if isinstance(element, Rejected):
            yield element
        else:
            # The text above the sentences is not needed, and need not be well-formed for them to be read.
            element.body = element.body.partition("</TEXT>")[2] or element.body
            yield unwanted_type(element, doc_types) or _read_element(element)


def _read_element(element: Element) -> Document | Rejected:
    name, date = element.attribute("id"), None
    sentences: list[Sentence] = []
    mentions: list[MarkedSpan] | None = None
    try:
        for depth, node in _finished_nodes(element.body):
            if node.tag == "sentence" and depth == 2:  # a mention has a <sentence> too, further down
                sentences.append(_sentence(node))
                node.clear()
            elif node.tag in ("coreference", "coreferences") and depth == 1:
                mentions = mentions or []
                for chain in node.iter("coreference"):
                    mentions += [_mention(len(mentions), mention) for mention in chain.iterfind("mention")]
            elif node.tag == "docId":
                name = (node.text or "").strip()
            elif node.tag == "docDate":
                date = iso_date(node.text)
        document = build_document(name, element.location, sentences, mentions)
    except ElementTree.ParseError as error:
        return Rejected(element.location, f"not well-formed XML: {ErrorString(error.code)}")
    except BadRecord as error:
        return Rejected(element.location, str(error))
    document.date = date or date_in_id(name)
    document.metadata = wire_metadata(element)
    return document


def _finished_nodes(body: str) -> Iterator[tuple[int, ElementTree.Element]]:
    """The parser starts inside an element, where XML allows no DTD: no entity can be declared or fetched."""
    parser: ElementTree.XMLPullParser = ElementTree.XMLPullParser(("start", "end"))
    pieces = (body[at : at + _FEED] for at in range(0, len(body), _FEED))
    parser.feed("<document>")
    depth = 0
    for piece in itertools.chain(pieces, ["</document>", None]):
        if piece is None:
            parser.close()
        else:
            parser.feed(piece)
        for event, node in cast(Iterator[tuple[str, ElementTree.Element]], parser.read_events()):
            depth += 1 if event == "start" else -1
            if depth > MAX_XML_DEPTH:
                raise BadRecord(f"XML nested deeper than the limit of {MAX_XML_DEPTH} levels")
            if event == "end":
                yield depth, node


def _sentence(node: ElementTree.Element) -> Sentence:
    arcs = node.find("basic-dependencies")
    if arcs is None:
        arcs = node.find("dependencies[@type='basic-dependencies']")
    if arcs is None:
        raise BadRecord("a sentence has no basic dependencies; run CoreNLP with parse or depparse")
    tokens = [_token(token) for token in node.iterfind("tokens/token")]
    basic = [arc for arc in arcs if arc.get("extra") != "true"]
    add_arcs(tokens, ((_number(arc, "governor"), _number(arc, "dependent"), arc.get("type", "")) for arc in basic))
    return build_sentence(tokens)


def _token(node: ElementTree.Element) -> Token:
    word, lemma, tag = (node.findtext(name, "").strip() for name in ("word", "lemma", "POS"))
    token = Token(word, lemma, xpos=tag)
    if node.find("CharacterOffsetBegin") is not None:
        token.offsets = _number(node, "CharacterOffsetBegin"), _number(node, "CharacterOffsetEnd")
    return token


def _mention(chain: int, node: ElementTree.Element) -> MarkedSpan:
    sentence, start, end = (_number(node, name) - 1 for name in ("sentence", "start", "end"))
    head = None if node.find("head") is None else _number(node, "head") - 1
    return MarkedSpan(chain, sentence, start, end, head)


def _number(parent: ElementTree.Element, name: str) -> int:
    """CoreNLP gives an arc's ends as the attribute `idx`; every other number is an element's text."""
    node = parent.find(name)
    try:
        return int("" if node is None else node.get("idx") or node.text or "")
    except ValueError:
        raise BadRecord(f"<{name}> in <{parent.tag}> is missing or not a number") from None
