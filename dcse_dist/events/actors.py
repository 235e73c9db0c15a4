"""What the text calls an actor."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.narration import Telling
from dcse_dist.parsing.english.lexicon import PRONOUNS
from dcse_dist.parsing.english.names import title_length

_NOMINATIVES = {form: "I" if pronoun == "i" else pronoun for form, pronoun in PRONOUNS.items()}
_THIRD_PERSON = ("he", "she", "it", "they")
_NAME_PARTS = frozenset({"compound", "flat", "flat:name", "nmod:desc"})
_RAREST_FORM = 0.08  # beside the commonest. A rarer one is mostly a slip: "Georgiana Darcy" for Mr. Darcy
_LONGEST_NAME = 8  # words on each side of the head

_Place = tuple[Sentence, int, int]  # a word, and its position in the document


class Actor(NamedTuple):
    name: str
    pronoun: str | None  # he, she, they, it, I, we or you


def describe_actors(
    sentences: Sequence[Sentence], numbers: Iterable[int], telling: Telling | None = None
) -> dict[int, Actor]:
    """The name and pronoun of each actor of a document, by its number in `entities`."""
    mentions: dict[int, list[_Place]] = {number: [] for number in numbers}
    start = 0
    for sentence in sentences:
        for word, number in enumerate(sentence.entities):
            if number in mentions:
                mentions[number].append((sentence, word, start + word))
        start += len(sentence.words)
    telling = telling or Telling.of(sentences)
    return {number: _describe(places, telling.quoted, telling.english) for number, places in mentions.items()}


def combine(descriptions: Sequence[Actor]) -> Actor:
    """One actor, from what each section of a long document calls it."""
    pronouns = [actor.pronoun for actor in descriptions if actor.pronoun]
    name = _fullest([actor.name.split() for actor in descriptions], english=True)
    return Actor(name, _commonest(pronouns) if pronouns else None)


def _describe(places: list[_Place], quoted: bytearray, english: bool) -> Actor:
    if not places:
        return Actor("I", "I")  # the writer of "Went to town."
    names, nouns, others = [], [], []
    narrated: list[str] = []
    spoken: list[str] = []
    for sentence, word, position in places:
        tag = sentence.upos[word]
        if tag == "PROPN":
            names.append(_phrase(sentence, word))
        elif sentence.deprels[word] == "cc":
            nouns.append(_coordination(sentence, word))
        elif english and tag != "NOUN" and (pronoun := _NOMINATIVES.get(sentence.words[word].lower())):
            (spoken if quoted[position] else narrated).append(pronoun)
        elif tag == "PRON" or (len(places) > 1 and _is_predicate(sentence, word)):
            others.append(sentence.words[word])
        else:
            nouns.append(" ".join(_phrase(sentence, word)))

    # Anyone is "I" or "you" in talk, so those count only for an actor who is called nothing else.
    pronouns = narrated or [pronoun for pronoun in spoken if pronoun in _THIRD_PERSON]
    if not (pronouns or names or nouns):
        pronouns = spoken
    pronoun = _commonest(pronouns) if pronouns else None
    if names:
        return Actor(_fullest(names, english), pronoun)
    return Actor(_commonest(nouns) if nouns else pronoun or others[0], pronoun)


def _commonest(items: list[str]) -> str:
    """Of equals, the first."""
    return items[0] if len(items) < 3 else Counter(items).most_common(1)[0][0]


def _is_predicate(sentence: Sentence, word: int) -> bool:
    """The noun of "I was a fool" does not name the narrator."""
    return any(
        sentence.deprels[before] == "cop" and sentence.heads[before] == word for before in range(max(word - 6, 0), word)
    )


def _phrase(sentence: Sentence, head: int) -> list[str]:
    """The head with the rest of its name or compound. Hyphens join their words: "42-year-old" is one."""
    words, heads, spaces = sentence.words, sentence.heads, sentence.spaces
    first = last = head
    while first > 0 and head - first < _LONGEST_NAME:
        if first > 1 and words[first - 1] == "-" and not spaces[first - 1] and not spaces[first - 2]:
            first -= 2
        elif sentence.deprels[first - 1] in _NAME_PARTS and first <= heads[first - 1] <= head:
            first -= 1
        else:
            break
    while last + 1 < len(words) and last - head < _LONGEST_NAME:
        if last + 2 < len(words) and words[last + 1] == "-" and not spaces[last] and not spaces[last + 1]:
            last += 2
        elif sentence.deprels[last + 1] in _NAME_PARTS and first <= heads[last + 1] <= last:
            last += 1
        else:
            break
    if first == last:
        return [words[head]]
    text = " ".join(words[first : last + 1])
    return text.replace(" - ", "-").split() or [words[head]]


def _coordination(sentence: Sentence, link: int) -> str:
    """The words "Ann and Bo", from their "and"."""
    last = sentence.heads[link]
    first = sentence.heads[last] if sentence.deprels[last] == "conj" else last
    between = [
        word for word in range(first, last) if sentence.heads[word] == first and sentence.deprels[word] == "conj"
    ]
    members = (" ".join(_phrase(sentence, word)) for word in (first, *between))
    return f"{', '.join(members)} {sentence.words[link]} {' '.join(_phrase(sentence, last))}"


def _fullest(names: list[list[str]], english: bool) -> str:
    """The fullest form of the name that is used most: "Tony Blair", of "Prime Minister Tony Blair" and "Mr Blair"."""
    forms = [_split_title(name) if english else ([], name) for name in names]
    usual = _commonest([name[-1] for _, name in forms])
    uses = Counter((tuple(title), tuple(name)) for title, name in forms if usual in name)
    common = (form for form, count in uses.most_common() if count >= _RAREST_FORM * max(uses.values()))
    title, name = max(common, key=lambda form: (min(len(form[1]), 2), bool(form[0])))
    return " ".join(name if len(name) > 1 else title + name)


def _split_title(parts: list[str]) -> tuple[list[str], list[str]]:
    """The last title, if there is one, and the name after it."""
    count = title_length([part.lower().replace(".", "") for part in parts])
    return parts[count - 1 : count] if count else [], parts[count:]
