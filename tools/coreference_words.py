"""Rewrite the tables of nouns and names in `dcse_dist/language/data`.

python -m tools.coreference_words WORDNET_FOLDER CENSUS_FOLDER

The first folder is the database of WordNet 3.0. The second has dist.male.first, dist.female.first and
dist.all.last, the name frequencies of the 1990 US census.
"""

import argparse
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import dcse_dist.parsing.english

_ANIMALS, _LOCATIONS, _PEOPLE = 5, 15, 18  # WordNet's lexicographer files
_MALE, _FEMALE = ("male", "man"), ("female", "woman", "girl", "wife")
_GROUPS = ("organization", "gathering", "social_group")
_AGENT_ENDINGS = ("er", "or", "ee", "ant", "ent")
_MOSTLY, _OFTEN = 0.6, 0.2  # shares of a noun's uses
_COMMON_SURNAMES = 15_000


@dataclass
class _Synset:
    file: int
    forms: list[str]
    parents: list[str]
    is_instance: bool
    gloss: list[str]


class _WordNet:
    def __init__(self, folder: Path) -> None:
        lines = (folder / "data.noun").read_text().splitlines()
        self.licence = [line.strip().partition(" ")[2] for line in lines if line.startswith(" ")]
        self.synsets = {line[:8]: _synset(line) for line in lines if not line.startswith(" ")}
        rows = (line.split() for line in (folder / "index.noun").read_text().splitlines() if line[0] != " ")
        self.senses = {row[0]: row[-int(row[2]) :] for row in rows if row[0].isalpha() and len(row[0]) > 2}
        self.counts = Counter[tuple[str, int]]()
        for line in (folder / "cntlist.rev").read_text().splitlines():
            key, rank, count = line.split()
            if "%1:" in key:
                self.counts[key.partition("%")[0], int(rank)] = int(count)

    def ancestry(self, synset: _Synset) -> Iterator[_Synset]:
        yield synset
        for parent in synset.parents:
            yield from self.ancestry(self.synsets[parent])

    def kind(self, synset: _Synset) -> str:
        above = {other.forms[0] for other in self.ancestry(synset)}
        if synset.file == _PEOPLE:
            if above.intersection(_FEMALE) or set(synset.gloss[:3]).intersection(_FEMALE):
                return "woman"
            return "man" if above.intersection(_MALE) else "person"
        if synset.file == _ANIMALS and "animal" in above:
            return "animal"
        return "group" if above.intersection(_GROUPS) else "thing"

    def noun_kind(self, noun: str) -> str:
        """The kind of most of its uses. Senses come commonest first, some with counts from a tagged corpus."""
        senses = [(rank, self.synsets[key]) for rank, key in enumerate(self.senses[noun], 1)]
        senses = [(rank, synset) for rank, synset in senses if not synset.is_instance]
        senses = [(rank, synset) for rank, synset in senses if noun in synset.forms] or senses
        uses: defaultdict[str, float] = defaultdict(float)
        for place, (rank, synset) in enumerate(senses, 1):
            uses[self.kind(synset)] += self.counts[noun, rank] + 2 / place
        total, human = sum(uses.values()), uses["man"] + uses["woman"] + uses["person"]
        if human > _MOSTLY * total:
            return next((sex for sex in ("man", "woman") if uses[sex] > 0.9 * human), "person")
        if uses["animal"] and uses["animal"] + human > _MOSTLY * total:
            return "animal"
        if human > _OFTEN * total or (human and noun.endswith(_AGENT_ENDINGS)):
            return "agent"
        return "group" if uses["group"] > _MOSTLY * total else "thing"

    def is_place(self, noun: str) -> bool:
        senses = [self.synsets[key] for key in self.senses[noun]]
        is_named_place = senses[0].is_instance and senses[0].file == _LOCATIONS
        return is_named_place and all(synset.file != _PEOPLE for synset in senses)


def _synset(line: str) -> _Synset:
    record, _, gloss = line.partition("|")
    cells = record.split()
    end = 4 + 2 * int(cells[3], 16)
    pointers = list(zip(cells[end + 1 :: 4], cells[end + 2 :: 4], strict=True))
    parents = [target for symbol, target in pointers if symbol == "@"]
    return _Synset(int(cells[1]), cells[4:end:2], parents, any(symbol == "@i" for symbol, _ in pointers), gloss.split())


def _census(path: Path) -> dict[str, float]:
    """Each name's share of the people, commonest first."""
    return {row[0].lower(): float(row[1]) for row in map(str.split, path.read_text().splitlines())}


def _write(name: str, notice: list[str], table: dict[str, str]) -> None:
    lines = [f"# {line}".rstrip() for line in notice]
    for kind in sorted(set(table.values())):
        members = sorted(word for word in table if table[word] == kind)
        lines += [f"[{kind}]", *textwrap.wrap(" ".join(members), 120)]
        print(f"{name}: {len(members):,} {kind}")
    (Path(dcse_dist.parsing.english.__file__).parent / "data" / name).write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("census", type=Path)
    arguments = parser.parse_args()
    wordnet = _WordNet(arguments.wordnet)
    written = "Written by tools/coreference_words.py from WordNet 3.0"

    # A thing is listed only where its ending would suggest a person.
    nouns = {noun: wordnet.noun_kind(noun) for noun in wordnet.senses}
    endings = (*_AGENT_ENDINGS, "ist", "ian", "man")
    nouns = {noun: kind for noun, kind in nouns.items() if kind != "thing" or noun.endswith(endings)}
    _write("nouns.txt", [f"{written}, whose licence follows.", "", *wordnet.licence], nouns)

    men, women = (_census(arguments.census / f"dist.{sex}.first") for sex in ("male", "female"))
    surnames = set(list(_census(arguments.census / "dist.all.last"))[:_COMMON_SURNAMES])
    names = {}
    for name in men | women:
        share = men.get(name, 0) / (men.get(name, 0) + women.get(name, 0))
        names[name] = "man" if share > 0.85 else "woman" if share < 0.15 else "person"
    for noun in wordnet.senses:
        is_given = men.get(noun, 0) + women.get(noun, 0) > 0.005
        if wordnet.is_place(noun) and noun not in surnames and not is_given:
            names[noun] = "place"
    notice = [f"{written}, whose licence follows, and from the", "1990 US census's names (public domain).", ""]
    _write("names.txt", notice + wordnet.licence, names)


if __name__ == "__main__":
    main()
