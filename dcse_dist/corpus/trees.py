"""From the tokens, arcs and mentions of parsed input to valid sentences."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

from dcse_dist.corpus.cleaning import clean_paragraph
from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.corpus.limits import MAX_SENTENCE_WORDS, BadRecord

_PENN_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


@dataclass
class Token:
    word: str
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    head: int | None = None  # 0-based; -1 for the root, None where the source has no arc
    deprel: str = ""
    space: bool = True
    offsets: tuple[int, int] | None = None  # in the source's text; they tell `space` where present
    feats: str = ""


@dataclass
class MarkedSpan:
    chain: Hashable
    sentence: int
    start: int
    end: int  # exclusive
    head: int | None = None


def add_arcs(tokens: Sequence[Token], arcs: Iterable[tuple[int, int, str]]) -> None:
    """Arcs as CoreNLP lists them: governor, dependent and label, 1-based, with 0 above the root."""
    for governor, dependent, label in arcs:
        if not 1 <= dependent <= len(tokens):
            raise BadRecord("an arc's dependent lies outside its sentence")
        if (token := tokens[dependent - 1]).head is None:
            token.head, token.deprel = governor - 1, label


def build_sentence(tokens: Sequence[Token], paragraph: int = 0) -> Sentence:
    """A single-rooted tree. Words with no arc, further roots and cycles are hung from the root."""
    if not tokens:
        raise BadRecord("a sentence has no words")
    if len(tokens) > MAX_SENTENCE_WORDS:
        raise BadRecord(f"a sentence is longer than the limit of {MAX_SENTENCE_WORDS:,} words")
    if any(token.head is not None and not -1 <= token.head < len(tokens) for token in tokens):
        raise BadRecord("a word's head lies outside its sentence")
    heads = [-1 if token.head is None else token.head for token in tokens]
    words = [_clean_word(token.word) for token in tokens]
    deprels = [_label(token.deprel) or "dep" for token in tokens]
    governors = {head for word, head in enumerate(heads) if head != word}
    loose = hang_from_root(heads, lambda top: (tokens[top].head == -1, top in governors, _is_word(tokens[top].word)))
    for top in loose:
        deprels[top] = "root" if heads[top] < 0 else "dep" if _is_word(words[top]) else "punct"
    spaces = [
        token.offsets[1] != after.offsets[0] if token.offsets and after.offsets else token.space
        for token, after in pairwise(tokens)
    ]
    return Sentence(
        words=words,
        lemmas=[_clean_word(token.lemma or token.word.lower()) for token in tokens],
        upos=[_label(token.upos) for token in tokens],
        xpos=[_label(token.xpos) for token in tokens],
        heads=heads,
        deprels=deprels,
        entities=[-1] * len(tokens),
        spaces=[*spaces, True],
        paragraph=paragraph,
        feats=[token.feats for token in tokens] if any(token.feats for token in tokens) else None,
    )


def hang_from_root(heads: list[int], rank: Callable[[int], Any]) -> list[int]:
    """Make `heads` one tree, in place, and return the words that were loose.

    A word is loose if its head is not in the sentence, and so is one word of each cycle. The first of the highest
    `rank` among them becomes the root, and the others hang from it.
    """
    size = len(heads)
    reached_from = [-1] * size
    for start in range(size):
        word = start
        while 0 <= word < size and reached_from[word] == -1:
            reached_from[word] = start
            word = heads[word]
        if 0 <= word < size and reached_from[word] == start:
            heads[word] = -1
    loose = [word for word, head in enumerate(heads) if not 0 <= head < size]
    root = max(loose, key=rank)
    for word in loose:
        heads[word] = -1 if word == root else root
    return loose


def build_document(
    name: str, location: str, sentences: list[Sentence], mentions: Iterable[MarkedSpan] | None
) -> Document:
    """`mentions` is None if the source has no coreference."""
    chains: dict[Hashable, int] = {}
    # Where mentions share a head the shortest wins: in "Ann and Bo", "Ann" stands for Ann, and "and" for both.
    for mention in sorted(mentions or (), key=lambda mention: mention.end - mention.start):
        if not 0 <= mention.sentence < len(sentences):
            raise BadRecord("a coreference mention names a sentence that is not there")
        sentence = sentences[mention.sentence]
        if not 0 <= mention.start < mention.end <= len(sentence.words):
            raise BadRecord("a coreference mention lies outside its sentence")
        head = mention.head
        if head is None or not mention.start <= head < mention.end:
            head = _span_head(sentence, range(mention.start, mention.end))
        if sentence.entities[head] != -1:
            head = _conjunction(sentence, head, range(mention.start, mention.end))
        if sentence.entities[head] == -1:
            sentence.entities[head] = chains.setdefault(mention.chain, len(chains))
    paragraphs = groupby(sentences, key=lambda sentence: sentence.paragraph)
    text = "\n\n".join(" ".join(sentence.text for sentence in group) for _, group in paragraphs)
    return Document(name, location, text, sentences=sentences, has_coreference=mentions is not None)


def _conjunction(sentence: Sentence, head: int, span: range) -> int:
    """The last "and" that joins something in the span to `head`; without one, `head`."""
    members = {head}
    link = head
    for word in span:
        if sentence.deprels[word] == "conj" and sentence.heads[word] in members:
            members.add(word)
    for word in span:
        if word > head and sentence.deprels[word] == "cc" and sentence.heads[word] in members:
            link = word
    return link


def _span_head(sentence: Sentence, span: range) -> int:
    """The word that hangs from outside the span; of several, the one with most dependents inside it."""
    tops = [index for index in span if sentence.heads[index] not in span]
    inside = Counter(sentence.heads[span.start : span.stop])
    return max(tops, key=lambda top: (_is_word(sentence.words[top]), inside[top], top))


def _is_word(word: str) -> bool:
    return word not in _PENN_ESCAPES and any(map(str.isalnum, word))


def _label(label: str) -> str:
    return label.encode("utf-8", "ignore").decode()


@lru_cache(maxsize=2**16)
def _clean_word(word: str) -> str:
    return _PENN_ESCAPES.get(word.upper()) or clean_paragraph(word.replace("\\/", "/")) or "_"
