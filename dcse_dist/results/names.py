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
_LONGEST_PARTICLE = 3  # "van" is part of a name, and "tycoon" is not
_NEVER_BARE = ("mrs", "miss", "lady")  # whom a text calls "Mrs Blair", it seldom calls "Blair"
_CLEAR_SHARE = 2 / 3  # of the documents of all whom a short name may stand for


def words_of(name: str) -> tuple[str, ...]:
    """Without letter case, accents and punctuation."""
    return tuple(re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())))


class Name:
    """One name, in all its spellings."""

    def __init__(self, text: str) -> None:
        words = text.split()
        self.is_proper = bool(words) and not words[-1].islower() and "and" not in words  # not "Blair aide"
        described = [place for place, word in enumerate(words) if word.islower() and len(word) > _LONGEST_PARTICLE]
        parts = words_of(" ".join(words[described[-1] + 1 :]) if described and self.is_proper else text) or (text,)
        self.is_firm = self.is_proper and len(parts) > 1 and parts[-1] in LEGAL_FORMS
        while self.is_firm and len(parts) > 1 and parts[-1] in LEGAL_FORMS:
            parts = parts[:-1]
        count = title_length(parts) * (self.is_proper and not self.is_firm)
        self.title, self.parts = parts[count - 1] if count else "", parts[count:]
        self.key = self.is_proper, STATIONS.get(self.title, self.title), self.parts
        self.spellings, self.pronouns, self.documents = Counter[str](), Counter[str](), set[str]()

    @cached_property
    def kind(self) -> Kind | None:
        """Of a person, as far as the title, the given name or the pronouns tell. Else None."""
        usual = max(self.pronouns, key=self.pronouns.__getitem__, default="")
        hints = [NOUN_KINDS.get(self.title), GIVEN_NAMES.get(self.parts[0]), _GENDERS.get(usual)]
        if len(self.parts) > 1 and usual != "it" and not self.is_firm and PLACES.isdisjoint(self.parts):
            hints.append(name_hint(self.parts[0]))
        return min((hint for hint in hints if hint in HUMAN), key=lambda hint: hint not in (MAN, WOMAN), default=None)

    def may_stand_for(self, other: "Name") -> bool:
        """Whether it is a shorter way to name that person. "Miss Bennet" goes by the last name, "Jane" by any."""
        is_thing = self.is_firm or self.pronouns["it"] > len(self.documents) / 2 or self.parts[0] in PLACES
        if not (self.is_proper and other.is_proper and other.kind) or (is_thing and not self.kind):
            return False
        has_stations = self.title in STATIONS and other.title in STATIONS
        if {self.kind, other.kind} == {MAN, WOMAN} or (has_stations and STATIONS[self.title] != STATIONS[other.title]):
            return False
        is_first = self.parts[0] == other.parts[0] and self.kind is not None and self.title not in STATIONS
        is_shorter = (len(self.parts), bool(self.title)) < (len(other.parts), bool(other.title))
        return (is_first or self.parts[-1] == other.parts[-1]) and is_shorter and set(self.parts) <= set(other.parts)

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
            is_unlikely = not name.title and other.title in _NEVER_BARE
            weights[self._bearers[other]] += len(other.documents) * (not is_unlikely)
        for bearer, weight in weights.most_common(1):
            if weight >= _CLEAR_SHARE * weights.total() > 0 and not (name.title and name.stands_beside(bearer)):
                return bearer
        return name

    def persons(self, text: str | None = None) -> dict[str, str]:
        """For each spelling, its bearer's fullest name. `text` chooses those whom it names, or may mean."""
        chosen = set(map(self._bearers.get, self._bearers if text is None else self._meant_by(text)))
        bearers = ((spelling, self._bearers[name]) for spelling, name in self._spelled.items())
        return {spelling: one.spellings.most_common(1)[0][0] for spelling, one in bearers if one in chosen}

    def _meant_by(self, text: str) -> list[Name]:
        asked, words = Name(text.title() if text.islower() else text), set(words_of(text))
        near = self._with_part[asked.parts[-1]]
        return (
            [name for spelling, name in self._spelled.items() if spelling == text]
            or [name for name in near if name.key[1:] == asked.key[1:]]
            or [name for name in near if asked.may_stand_for(name)]
            or [name for name in near if name.may_stand_for(asked) and self._bearers[name] is name]
            or [name for spelling, name in self._spelled.items() if words <= set(words_of(spelling))]
        )
