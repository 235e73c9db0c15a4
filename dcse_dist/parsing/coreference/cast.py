"""Who is who across the sections of a long document: the narrator, and whoever has a name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference.actors import Actor
from dcse_dist.parsing.coreference.descriptions import describe
from dcse_dist.parsing.coreference.mentions import Mention, children_of
from dcse_dist.parsing.coreference.names import Names
from dcse_dist.parsing.coreference.quotes import quoted_words
from dcse_dist.parsing.english.lexicon import MAN, NAME, PERSON, PRONOUNS, WOMAN, Kind
from dcse_dist.parsing.english.reference import HE, ME, SHE

_SEXES = {HE: MAN, SHE: WOMAN}


class Character(NamedTuple):
    """A chain of one section, in values that JSON can hold."""

    chain: int
    kind: str
    forms: Sequence[tuple[str, Sequence[str], int]]  # title, name and mentions, commonest first; the narrator has none


def characters_of(sentences: Sequence[Sentence]) -> list[Character]:
    """The narrator, and then those with a name, the most mentioned first. `sentences` have their chains."""
    forms: dict[int, Counter[tuple[str, tuple[str, ...]]]] = defaultdict(Counter)
    kinds: dict[int, Counter[Kind]] = defaultdict(Counter)
    sexes: dict[int, Counter[Kind]] = defaultdict(Counter)
    narrating, quoted, start = Counter[int](), quoted_words(sentences), 0
    for sentence in sentences:
        children = children_of(sentence) if "PROPN" in sentence.upos else []
        for word, chain in enumerate(sentence.entities):
            if chain < 0:
                continue
            if sentence.upos[word] == "PROPN":
                describe(mention := Mention(0, word, 0, "other", -1), sentence, children)
                if mention.name:
                    forms[chain][mention.noun, mention.name] += 1
                    kinds[chain][mention.kind] += 1
            elif (pronoun := PRONOUNS.get(sentence.words[word].lower())) in _SEXES:
                sexes[chain][_SEXES[pronoun]] += 1
            elif pronoun == ME and not quoted[start + word]:
                narrating[chain] += 1
        start += len(sentence.words)

    characters = [Character(chain, PERSON, []) for chain, _ in narrating.most_common() if chain not in forms][:1]
    for chain in sorted(forms, key=lambda chain: -forms[chain].total()):
        kind = kinds[chain].most_common(1)[0][0]
        if kind in (NAME, PERSON) and sexes[chain]:
            kind = sexes[chain].most_common(1)[0][0]
        characters.append(Character(chain, kind, [(*form, times) for form, times in forms[chain].most_common()]))
    return characters


class Cast:
    """Give it a document's sections in order."""

    def __init__(self) -> None:
        self._names, self._narrator = Names(), Actor(PERSON)
        self._numbers: dict[Actor, int] = {}
        self._fresh = count()

    def numbers(self, characters: Sequence[Character], chains: int) -> list[int]:
        """For each of a section's chains, its number in the document."""
        actors = {character.chain: self._recognize(character) for character in characters}
        numbers = []
        for chain in range(chains):
            if (actor := actors.get(chain)) and actor not in self._numbers:
                self._numbers[actor] = next(self._fresh)
            numbers.append(self._numbers[actor] if actor else next(self._fresh))
        return numbers

    def _recognize(self, character: Character) -> Actor:
        if not character.forms:
            return self._narrator
        kind = Kind(character.kind)
        mentions = [
            Mention(0, 0, 0, "other", -1, kind, noun=title, name=(*name,)) for title, name, _ in character.forms
        ]
        actor = self._names.find(mentions[0]) or Actor(kind)
        for mention, (_, _, times) in reversed(list(zip(mentions, character.forms, strict=True))):
            actor.add(mention)
            actor.count += times - 1
            self._names.remember(mention, actor)
        return actor
