"""A mention, and how those of a sentence are found."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference.descriptions import NAME_PARTS, describe
from dcse_dist.parsing.coreference.empty_it import refers_to_nothing
from dcse_dist.parsing.english.lexicon import ANIMATE, GROUP, PEOPLE, PRONOUNS, THING, THINGS, Kind
from dcse_dist.parsing.english.reference import CONJUNCTIONS, IT, PRONOUN_KINDS, REFLEXIVE_ENDINGS, SENTIENT_VERBS

if TYPE_CHECKING:
    from dcse_dist.parsing.coreference.actors import Actor
    from dcse_dist.parsing.coreference.quotes import Quote

_ROLES = {
    "nsubj": "subject",
    "nsubj:pass": "subject",
    "nsubj:outer": "subject",
    "obj": "object",
    "iobj": "object",
    "nmod:poss": "possessor",
    "obl": "oblique",
    "obl:agent": "oblique",
}
ROLES = (*dict.fromkeys(_ROLES.values()), "other")
_FRAMES = {"cop": "copular", "aux:pass": "passive", "obj": "transitive"}
_CHILDREN_SEEN = 12  # keeps the work linear when a table was parsed as one flat sentence
_NOMINAL = frozenset({"NOUN", "PROPN", "PRON"})
_NO_MENTION = NAME_PARTS | {"expl", "fixed"}
_JOINED_AS_PEOPLE = ANIMATE | {PEOPLE, GROUP}


@dataclass(slots=True, eq=False)
class Mention:
    sentence: int
    word: int
    position: int  # words from the start of the document
    role: str  # one of `ROLES`
    governor: int  # the word it depends on
    kind: Kind = THING
    pronoun: str = ""  # the nominative, for a personal pronoun
    reflexive: bool = False
    noun: str = ""  # the common noun, or the title before a name
    name: tuple[str, ...] = ()
    hint: Kind | None = None  # who mostly bears its name
    article: str = ""  # one of the four forms in `english.reference`
    modifiers: frozenset[str] = frozenset()
    has_clause: bool = False  # "the man who", "the plan to"
    is_age: bool = False  # "the 42-year-old"
    is_label: bool = False  # the "MARY:" of a transcript
    is_conjunct: bool = False
    preposition: str = ""
    is_sentient: bool = False  # the subject of a verb such as "think" or "ride"
    paragraph: int = 0
    predicate: str = ""  # the lemma of the word it depends on
    frame: str = ""  # for a subject: whether that is "transitive", "intransitive", "passive" or "copular"
    depth: int = 0  # subordinate clauses that it is within
    members: tuple[Mention, ...] = ()  # of a coordination, which has its first member's `word`
    link: int = -1  # a coordination's "and"
    # The links to other mentions of the sentence, which `syntax.connect` fills in.
    possessor: Mention | None = None
    same_as: Mention | None = None  # by apposition, a copula, a relative or a reflexive pronoun
    apposed_name: Mention | None = None  # the Jack of "her son Jack"
    subject: Mention | None = None  # of the nearest clause that has one other than this mention
    distinct: tuple[Mention, ...] = ()  # what grammar keeps apart from it
    # What the whole document shows.
    votes: Counter[str] | None = None  # the pronouns that follow its name or noun
    is_often_named: bool = False
    quote: Quote | None = None
    speaks: Quote | None = None
    actor: Actor | None = None
    clues: list[str] | None = None  # what `pronouns` makes of it as an antecedent


def children_of(sentence: Sentence) -> list[list[int]]:
    """Each word's dependents. The last list holds the root."""
    children: list[list[int]] = [[] for _ in range(len(sentence.words) + 1)]
    for word, head in enumerate(sentence.heads):
        children[head].append(word)
    return children


def find_mentions(sentence: Sentence, children: list[list[int]], index: int, start: int) -> list[Mention]:
    """The mentions of sentence number `index`, whose first word is the document's word `start`.

    A coordination comes after the others.
    """
    mentions = []
    deprels, heads = sentence.deprels, sentence.heads
    conjuncts = []
    for word, tag in enumerate(sentence.upos):
        deprel = deprels[word]
        if deprel in _NO_MENTION if tag in _NOMINAL else deprel not in _ROLES:
            continue
        head = heads[word]
        mention = Mention(
            index, word, start + word, _ROLES.get(deprels[head] if deprel == "conj" else deprel, "other"), head
        )
        mention.paragraph, mention.predicate = sentence.paragraph, sentence.lemmas[head]
        if mention.role == "subject":
            mention.frame = _frame(sentence, children, heads[head] if deprel == "conj" else head)
        form = sentence.words[word].lower()
        if form in PRONOUNS and tag not in ("NOUN", "PROPN", "NUM"):
            pronoun = mention.pronoun = PRONOUNS[form]
            if form == IT and refers_to_nothing(sentence, children, word):
                continue
            mention.kind = PRONOUN_KINDS[pronoun]
            if form.endswith(REFLEXIVE_ENDINGS):
                mention.reflexive = True
        else:
            describe(mention, sentence, children)
        if deprel == "nsubj" and sentence.lemmas[head] in SENTIENT_VERBS:
            mention.is_sentient = True
        elif deprel == "conj":
            conjuncts.append(mention)
        mentions.append(mention)
    if conjuncts:
        mentions += _coordinations(sentence, children, mentions, conjuncts)
    return mentions


def _frame(sentence: Sentence, children: list[list[int]], predicate: int) -> str:
    relations = {sentence.deprels[child] for child in children[predicate][:_CHILDREN_SEEN]}
    return next((frame for relation, frame in _FRAMES.items() if relation in relations), "intransitive")


def _coordinations(
    sentence: Sentence, children: list[list[int]], mentions: list[Mention], conjuncts: list[Mention]
) -> list[Mention]:
    at = {mention.word: mention for mention in mentions}
    members: dict[int, list[Mention]] = {}
    links = {}
    for conjunct in conjuncts:
        if conjunct.governor in at:
            members.setdefault(conjunct.governor, [at[conjunct.governor]]).append(conjunct)
            for child in children[conjunct.word]:
                if sentence.deprels[child] == "cc" and sentence.words[child].lower() in CONJUNCTIONS:
                    links[conjunct.governor] = child
    found = []
    for word, link in links.items():
        first = at[word]
        whole = Mention(first.sentence, word, first.position, first.role, first.governor)
        whole.members, whole.link, whole.is_sentient = tuple(members[word]), link, first.is_sentient
        whole.paragraph, whole.predicate, whole.frame = first.paragraph, first.predicate, first.frame
        whole.kind = THINGS if _JOINED_AS_PEOPLE.isdisjoint(member.kind for member in whole.members) else PEOPLE
        for member in whole.members:
            member.is_conjunct = True
        found.append(whole)
    return found
