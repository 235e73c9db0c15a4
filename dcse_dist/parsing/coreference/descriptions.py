"""Describe a noun phrase or a name from its words."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.english import names, reference
from dcse_dist.parsing.english.lexicon import (
    AGENT,
    ANIMAL,
    GROUP,
    HUMAN,
    LEGAL_FORMS,
    NAME,
    NOUN_KINDS,
    PEOPLE,
    PERSON,
    PLACE,
    THING,
    THINGS,
    Kind,
    noun_kind,
)
from dcse_dist.parsing.english.reference import ARTICLES, DEFINITE, DEMONSTRATIVE, INDEFINITE
from dcse_dist.parsing.english.transcripts import is_label

if TYPE_CHECKING:
    from dcse_dist.parsing.coreference.mentions import Mention

_NUMBER = re.compile(r"[ #.](\d+[A-Z]?|[A-Z])$")
NAME_PARTS = frozenset({"compound", "flat", "flat:name", "nmod:desc"})
OF = "of "  # before a modifier that follows its noun, whatever its preposition


class _Name(NamedTuple):
    kind: Kind
    noun: str
    name: tuple[str, ...]
    hint: Kind | None = None


def describe(mention: Mention, sentence: Sentence, children: list[list[int]]) -> None:
    word, words, deprels = mention.word, sentence.words, sentence.deprels
    tag = sentence.upos[word]
    modifiers = []
    parts = [word]
    for child in children[word]:
        deprel = deprels[child]
        if deprel == "det":
            mention.article = ARTICLES.get(words[child].lower(), INDEFINITE)
        elif deprel == "case":
            mention.preposition = sentence.lemmas[child]
        elif deprel == "nmod":
            modifiers.append(OF + words[child].lower())
        elif deprel in NAME_PARTS and tag == "PROPN":
            parts.append(child)
        elif deprel in ("amod", "compound", "nummod"):
            modifiers.append(words[child].lower())
            if deprel == "nummod" and not mention.article:
                mention.article = INDEFINITE
        elif deprel in ("acl", "acl:relcl"):
            mention.has_clause = True
    if modifiers:
        mention.modifiers = frozenset(modifiers)

    if tag == "PROPN" and sentence.lemmas[word] in names.NUMBERED and (number := _NUMBER.search(words[word])):
        # The parser made one word of "Employee #1", who is neither "Employee #2" nor "Coworker #1".
        mention.noun = sentence.lemmas[word].replace("-", "")
        mention.name, kind = (f"{mention.noun} {number[1]}",), noun_kind(mention.noun)
        mention.kind = THING if mention.noun in names.NUMBERED_THINGS else kind if kind in HUMAN else PERSON
        return
    if tag == "PROPN":
        for part in parts[1:]:
            parts += [child for child in children[part] if deprels[child] in NAME_PARTS]
        _describe_name(mention, tuple(words[part] for part in sorted(parts)), sentence.xpos[word] == "NNPS")
        if is_label(sentence):  # "Interviewer" and "Q" are names too
            mention.is_label, mention.name = True, mention.name or tuple(word.lower() for word in words[:-1])
            mention.kind = mention.kind if mention.kind in HUMAN else PERSON
        return
    mention.noun, mention.kind = _noun(sentence.lemmas[word], sentence.xpos[word] == "NNS")
    if mention.noun.removesuffix("+s") in reference.QUANTITIES and (counted := _counted(sentence, children, word)):
        mention.noun, mention.kind = _noun(counted, is_plural=mention.noun not in ("one", "each"))
        mention.article = INDEFINITE
        return
    if tag == "NOUN" and mention.noun not in reference.ONE and not mention.noun.endswith(reference.AGED):
        return
    if age := _age(sentence, word):
        mention.noun, mention.kind, mention.is_age = age, PERSON, True
        mention.modifiers = frozenset()
        before = words[max(word - 5, 0)].lower()  # parsers hang the article on any word of it
        mention.article = mention.article or ARTICLES.get(before, "")
    elif (tag in ("ADJ", "NUM") or mention.noun in reference.ONE) and mention.kind not in (PEOPLE, THINGS):
        mention.kind = ANIMAL if mention.article in (DEFINITE, DEMONSTRATIVE) else THING  # "the eldest"


@lru_cache(maxsize=100_000)
def _noun(lemma: str, is_plural: bool) -> tuple[str, Kind]:
    lemma = lemma.lower()
    noun = reference.SYNONYMS.get(lemma, lemma)
    kind = noun_kind(noun)
    if is_plural or noun in reference.PLURAL_PRO_FORMS:
        return noun + "+s", THINGS if kind in (THING, PLACE, AGENT) else PEOPLE
    return noun, kind


def _counted(sentence: Sentence, children: list[list[int]], word: int) -> str:
    """The noun of "a group of girls" or "one of the girls"; "" if there is none."""
    nouns = (child for child in children[word] if sentence.deprels[child] == "nmod" and sentence.xpos[child] == "NNS")
    return next((sentence.lemmas[noun] for noun in nouns if sentence.lemmas[word + 1 : word + 2] == ["of"]), "")


def _age(sentence: Sentence, word: int) -> str:
    """The words of "42-year-old" if they end at `word`, however they were cut into tokens; else ""."""
    if not sentence.words[word].endswith(reference.AGED):
        return ""
    parts = "-".join(sentence.words[max(word - 4, 0) : word + 1]).lower().split("-")
    parts = [part for part in parts if part][-3:]
    is_age = len(parts) == 3 and parts[1] in reference.AGE_UNITS and parts[2] == reference.AGED
    return "-".join(parts) if is_age else ""


def _describe_name(mention: Mention, parts: tuple[str, ...], is_plural: bool) -> None:
    mention.kind, mention.noun, name, mention.hint = _name(parts, mention.article, is_plural)
    if mention.noun and name[-1] == mention.noun and mention.kind not in (GROUP, NAME):
        mention.modifiers |= frozenset(name[:-1])  # "The King" and "the Fox" are tagged now as names, now as nouns
        mention.article = mention.article or DEFINITE
    else:
        mention.name = name


@lru_cache(maxsize=100_000)
def _name(parts: tuple[str, ...], article: str, is_plural: bool) -> _Name:
    name = tuple(part.lower().replace(".", "") for part in parts)
    last = name[-1]
    if count := names.title_length(name):
        title, name = name[count - 1], name[count:]
        kind = noun_kind(title)
        hint = names.name_hint(name[0]) if len(name) > 1 else None
        return _Name(names.GIVEN_NAMES.get(name[0], kind) if kind is PERSON and hint else kind, title, name, hint)
    if NOUN_KINDS.get(last) is GROUP:
        return (
            _Name(GROUP, reference.COMPANY, name[:-1]) if name[1:] and last in LEGAL_FORMS else _Name(GROUP, last, name)
        )
    if name[0] in names.GIVEN_NAMES and article != DEFINITE:
        return _Name(names.GIVEN_NAMES[name[0]], "", name)
    if last in NOUN_KINDS and (article or (len(name) == 1 and last not in names.SURNAMES)):
        return _Name(NOUN_KINDS[last], last, name)
    if article == DEFINITE and len(name) == 1 and not is_plural and noun_kind(last) in HUMAN | {ANIMAL}:
        return _Name(noun_kind(last), last, name)
    if last in names.DATES and (len(name) > 1 or not names.name_hint(last)):
        return _Name(THING, "", name)
    if last in names.PLACES:
        return _Name(PLACE, "", name)
    if is_plural and (article or last.endswith(names.PEOPLES_ENDINGS)):
        return _Name(PEOPLE, "", name)
    if article:
        return _Name(NAME, last, name, THING)
    return _Name(NAME, "", name, THING if last in names.DATES else names.name_hint(name[0]))
