"""CoNLL-U, with the coreference of CorefUD (`Entity=`) or of stanza (`coref_chains=`)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from dcse_dist.corpus.cleaning import is_code_fence
from dcse_dist.corpus.document import Document, Rejected, Sentence
from dcse_dist.corpus.limits import MAX_RECORD, BadRecord, UnreadableFile, too_long
from dcse_dist.corpus.streams import Source, split_lines
from dcse_dist.corpus.trees import MarkedSpan, Token, build_document, build_sentence
from dcse_dist.errors import InputError

# A file with no document marks is cut into parts, so that its work spreads and its split is not all or none.
PART_SENTENCES = 500
_MAX_DOCUMENT_SENTENCES = 50_000
_UNPARSED_SENTENCES = 20  # so many at the start, and the file is not a parse

_WORD_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){5}\t(?:\d+|_)(?:\t[^\t]*){3}\s*")
_COMMENT = re.compile(r"#\s*(newdoc|newpar|doc_id|sent_id|global\.Entity)\b(?:\s+id)?\s*=?\s*(.*)")
_METADATA = re.compile(r"#\s*(?:meta::|newdoc\s+(?!id\b))([^\s=]+)\s*=(.*)")
_OFFSET = re.compile(r"[\t|]start_char=(\d{1,12})")
_BRACKET = re.compile(r"\(([^()-]++)[^()]*+(\))?|(?<![^()])([^()]++)\)")
_STANZA_MARK = re.compile(r"(unit|start|end)-(?:repr-)?(id\d+)")


class _NotAParse(BadRecord):
    """The sentence has words but no dependencies."""


@dataclass
class _OpenDocument:
    """The document being read."""

    name: str
    location: str
    is_marked: bool
    part: int = 1
    sentences: list[Sentence] = field(default_factory=list)
    mentions: list[MarkedSpan] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)

    def finish(self, declares_entities: bool) -> Iterator[Document]:
        if self.sentences:
            name = f"{self.name}, part {self.part}" if self.name and self.part > 1 else self.name
            mentions = self.mentions if self.mentions or declares_entities else None
            document = build_document(name, self.location, self.sentences, mentions)
            document.metadata, document.n_records = self.metadata, len(self.sentences)
            yield document

    def add(self, tokens: list[Token], mentions: list[MarkedSpan], starts_paragraph: bool) -> None:
        paragraph = self.sentences[-1].paragraph + starts_paragraph if self.sentences else 0
        self.sentences.append(build_sentence(tokens, paragraph))
        for mention in mentions:
            mention.sentence = len(self.sentences) - 1
        self.mentions += mentions


def looks_like_conllu(head: str) -> bool:
    lines = [line for line in head.split("\n") if line.strip() and not line.startswith(("#", "```"))]
    return bool(lines) and _WORD_LINE.fullmatch(lines[0]) is not None


def read_conllu(source: Source) -> Iterator[Document | Rejected]:
    draft = _OpenDocument("", "line 1", is_marked=False)
    declares_entities = has_parses = is_stanza = False
    offset = -1
    unparsed: list[str] = []
    try:
        for number, lines in _blocks(source):
            location = f"line {number}"
            if lines is None:
                yield Rejected(location, too_long(MAX_RECORD))
                continue
            comments = {match[1]: match[2].strip() for line in lines if (match := _COMMENT.match(line))}
            name = comments.get("newdoc", comments.get("doc_id"))
            # stanza writes no `newdoc`. It counts sentences from 0 in each call, and characters in each document.
            # Its first 0 says nothing of the rest of the file, so it leaves the cut on.
            is_named = "newdoc" in comments or name not in (None, draft.name)
            is_first = comments.get("sent_id") == "0"
            is_stanza = not is_named and (is_stanza or (is_first and not draft.is_marked))
            starts = [int(start) for start in _OFFSET.findall("\n".join(lines))] if is_stanza else []
            restarts, offset = bool(starts) and starts[0] <= offset, max(starts, default=-1)
            if is_named or is_first or restarts:
                is_marked = is_named or draft.is_marked or has_parses
                yield from draft.finish(declares_entities)
                keeps_name = name is None and not draft.sentences
                kept = draft.metadata if keeps_name else {}
                draft = _OpenDocument(draft.name if keeps_name else name or "", location, is_marked, metadata=kept)
            elif len(draft.sentences) >= (_MAX_DOCUMENT_SENTENCES if draft.is_marked else PART_SENTENCES):
                yield from draft.finish(declares_entities)
                draft = _OpenDocument(draft.name, location, draft.is_marked, draft.part + 1, metadata=draft.metadata)
            if not draft.sentences:
                draft.metadata |= {match[1]: match[2] for line in lines if (match := _METADATA.match(line))}
            declares_entities |= "global.Entity" in comments
            try:
                tokens, mentions = _read_sentence(lines, number)
                if tokens:
                    draft.add(tokens, mentions, "newpar" in comments)
                    has_parses = True
            except BadRecord as error:
                if isinstance(error, _NotAParse) and not has_parses:
                    unparsed.append(location)
                    if len(unparsed) == _UNPARSED_SENTENCES:
                        break
                yield Rejected(location, str(error))
    except UnreadableFile:
        yield from draft.finish(declares_entities)
        raise
    if unparsed and not has_parses:
        raise InputError(
            f"{source.path}, {unparsed[0]}: this CoNLL-U is not a dependency parse: HEAD or DEPREL is empty. "
            "Parse it (in stanza, add the depparse processor), or give the plain text."
        )
    yield from draft.finish(declares_entities)


def _blocks(source: Source) -> Iterator[tuple[int, list[str] | None]]:
    """The number of each sentence's first line, and its lines; None for those of an overlong one."""
    lines: list[str] = []
    first = size = 0
    for number, line in enumerate(split_lines(source.chunks(), MAX_RECORD), 1):
        if line is None or (line.strip() and not is_code_fence(line)):
            first = first or number
            size += MAX_RECORD + 1 if line is None else len(line)
            if line and size <= MAX_RECORD:
                lines.append(line.lstrip("\ufeff"))
        elif first:
            yield first, lines if size <= MAX_RECORD else None
            lines, first, size = [], 0, 0
    if first:
        yield first, lines if size <= MAX_RECORD else None


def _read_sentence(lines: list[str], first_line: int) -> tuple[list[Token], list[MarkedSpan]]:
    tokens: list[Token] = []
    mentions: list[MarkedSpan] = []
    opened: dict[str, list[int]] = {}
    multiword_end, multiword_space = 0, True
    for number, line in enumerate(lines, first_line):
        if line.startswith("#"):
            continue
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if len(cells) != 10:
            raise BadRecord(f"line {number} has {len(cells)} tab-separated columns, not 10")
        index, word, head = cells[0], cells[1], cells[6]
        lemma, upos, xpos, feats, deprel = ("" if cells[at] == "_" else cells[at] for at in (2, 3, 4, 5, 7))
        misc = dict(item.partition("=")[::2] for item in cells[9].split("|"))
        space = misc.get("SpaceAfter") != "No"
        start = len(tokens)
        try:
            if "-" in index:
                multiword_end, multiword_space = int(index.partition("-")[2]), space
            elif "." not in index:  # an empty node is no part of the basic tree
                if int(index) != start + 1:
                    raise BadRecord(f"line {number} has word {int(index)} where {start + 1} should follow")
                governor = None if head == "_" else int(head) - 1
                token = Token(word, lemma, upos, xpos, governor, deprel, space, feats=feats)
                if start < multiword_end:
                    token.space = multiword_space and start + 1 == multiword_end
                elif "start_char" in misc and "end_char" in misc:
                    token.offsets = int(misc["start_char"]), int(misc["end_char"])
                tokens.append(token)
        except ValueError:
            raise BadRecord(f"line {number} has an ID, HEAD or offset that is not a number") from None
        for chain, opens, closes in _brackets(misc):
            if opens:
                opened.setdefault(chain, []).append(start)
            if closes and opened.get(chain) and (begin := opened[chain].pop()) < len(tokens):
                # A discontinuous mention, e1[1/2] then e1[2/2], counts once, by its first part.
                name, _, part = chain.partition("[")
                if not part or part.startswith("1/"):
                    mentions.append(MarkedSpan(name, 0, begin, len(tokens)))
    if tokens and not any(token.deprel and token.head is not None for token in tokens):
        raise _NotAParse("the sentence has no dependency parse")
    return tokens, mentions


def _brackets(misc: dict[str, str]) -> Iterator[tuple[str, bool, bool]]:
    """For each mention that starts or ends at a word: its chain, whether it starts, whether it ends."""
    for opening, closed, closing in _BRACKET.findall(misc.get("Entity", "")):
        yield opening or closing, bool(opening), bool(closed or closing)
    for place, chain in _STANZA_MARK.findall(misc.get("coref_chains", "")):
        yield chain, place != "end", place != "start"
