"""Which actors of different documents are one: "Mr Blair" is "Tony Blair", and Mrs Bennet is not Mr Bennet."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from dcse_dist.parsing.english.lexicon import HUMAN, LEGAL_FORMS, MAN, NOUN_KINDS, WOMAN, Kind
from dcse_dist.parsing.english.names import GIVEN_NAMES, PLACES, STATIONS, name_hint, title_length

_GENDERS = {"he": MAN, "she": WOMAN}
_CLEAR_SHARE = 2 / 3  # of the documents of all whom a short name may stand for


def words_of(name: str) -> tuple[str, ...]:
    """Without letter case, accents and punctuation."""
    return tuple(re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())))


class Name:
    """One name, in all its spellings."""

    def __init__(self, text: str) -> None:
        parts = words_of(text) or (text,)
        while len(parts) > 1 and parts[-1] in LEGAL_FORMS:
            parts = parts[:-1]
        count = title_length(parts)
        self.title, self.parts = parts[count - 1] if count else "", parts[count:]
        self.key = STATIONS.get(self.title, self.title), self.parts
        self.spellings, self.pronouns, self.documents = Counter[str](), Counter[str](), set[str]()

    @cached_property
    def is_proper(self) -> bool:
        """Not "police chief", nor "Blair aide", nor "Blair and Brown"."""
        is_named = any(not spelling.rpartition(" ")[2].islower() for spelling in self.spellings or [""])
        return is_named and "and" not in self.parts

    @cached_property
    def kind(self) -> Kind | None:
        """Of a person, as far as the title, the given name or the pronouns tell. Else None."""
        usual = max(self.pronouns, key=self.pronouns.__getitem__, default="")
        hints = [NOUN_KINDS.get(self.title), GIVEN_NAMES.get(self.parts[0]), _GENDERS.get(usual)]
        if len(self.parts) > 1 and usual != "it" and PLACES.isdisjoint(self.parts):
            hints.append(name_hint(self.parts[0]))
        return min((hint for hint in hints if hint in HUMAN), key=lambda hint: hint not in (MAN, WOMAN), default=None)

    def may_stand_for(self, other: "Name") -> bool:
        """Whether it is a shorter way to name that person. "Miss Bennet" goes by the last name, "Jane" by any."""
        is_thing = self.kind is None and (self.pronouns["it"] > len(self.documents) / 2 or self.parts[0] in PLACES)
        if is_thing or not other.kind or {self.kind, other.kind} == {MAN, WOMAN} or not self.is_proper:
            return False
        if self.title in STATIONS and other.title in STATIONS and self.key[0] != other.key[0]:
            return False
        is_part = self.parts[-1] == other.parts[-1] or (self.parts[0] == other.parts[0] and self.title not in STATIONS)
        is_shorter = (len(self.parts), bool(self.title)) < (len(other.parts), bool(other.title))
        return is_part and is_shorter and set(self.parts) <= set(other.parts) and other.is_proper

    def stands_beside(self, other: "Name") -> bool:
        """Whether documents mostly have both. Their coreference has then told the two apart."""
        return len(self.documents & other.documents) > min(len(self.documents), len(other.documents)) / 2


class Names:
    """From rows of actors/. Whom a short name stands for is decided among the names that are given."""

    def __init__(self, actors: Iterable[Mapping[str, Any]]) -> None:
        names: dict[tuple, Name] = {}
        self._spelled: dict[str, Name] = {}
        for actor in actors:
            if not (name := self._spelled.get(actor["name"])):
                name = Name(actor["name"])
                name = self._spelled[actor["name"]] = names.setdefault(name.key, name)
            name.spellings[actor["name"]] += 1
            name.pronouns.update(filter(None, [actor["pronoun"]]))
            name.documents.add(actor["doc_id"])
        self._with_part: dict[str, list[Name]] = defaultdict(list)
        self._bearers: dict[Name, Name] = {}
        for name in sorted(names.values(), key=lambda name: (len(name.parts), bool(name.title)), reverse=True):
            self._bearers[name] = self._bearer(name)
            for part in set(name.parts):
                self._with_part[part].append(name)

    def _bearer(self, name: Name) -> Name:
        weights = Counter[Name]()
        for other in filter(name.may_stand_for, self._with_part[name.parts[-1]]):
            weights[self._bearers[other]] += len(other.documents)
        for bearer, weight in weights.most_common(1):
            if weight >= _CLEAR_SHARE * weights.total() and not (name.title and name.stands_beside(bearer)):
                return bearer
        return name

    def persons(self, text: str | None = None) -> dict[str, str]:
        """For each spelling, its bearer's fullest name. `text` chooses those whom it names, or may mean."""
        chosen = set(map(self._bearers.get, self._bearers if text is None else self._meant_by(text)))
        bearers = ((spelling, self._bearers[name]) for spelling, name in self._spelled.items())
        return {spelling: one.spellings.most_common(1)[0][0] for spelling, one in bearers if one in chosen}

    def _meant_by(self, text: str) -> list[Name]:
        asked, words = Name(text), set(words_of(text))
        near = self._with_part[asked.parts[-1]]
        return (
            [name for name in near if name.key == asked.key]
            or [name for name in near if asked.may_stand_for(name) or name.may_stand_for(asked)]
            or [name for spelling, name in self._spelled.items() if words <= set(words_of(spelling))]
        )
