"""The tree of an event: the words that DCSE chooses from, in the order in which they are written."""

from collections.abc import Collection
from dataclasses import dataclass

from dcse_dist.events.syntax import OBJECT, SUBJECT, Syntax

MAX_WORDS = 64  # a subtree is a 64-bit mask

_OUTSIDE_CLAUSE = frozenset(
    {"advcl", "ccomp", "acl", "parataxis", "csubj", "punct", "discourse", "vocative", "reparandum", "list"}
)
_FUNCTION_WORDS = frozenset({"case", "compound:prt", "mark", "cop", "cc", "fixed"})
# Parsers label these as particles or as adverbs, by no rule: "lie down" must read the same either way.
_PARTICLES = frozenset({"up", "down", "out", "off", "away", "back", "in", "on", "over", "forth", "round"})
_UNDER_NEGATION = {"nothing": "anything", "nobody": "anybody", "none": "any"}  # the verb is written with "not"


@dataclass
class Tree:
    """Lists with an item a node."""

    indexes: list[int]  # the node's word in the sentence
    parents: list[int]  # a node; -1 at the root
    words: list[str]  # the key to the node's vector; "" for a function word, which has none
    labels: list[str]  # how the node is written in an event; the root's holds X, negation and particle
    attached: list[bool]  # a negation, particle or preposition: written whenever its parent is
    truncated: bool


def build_tree(syntax: Syntax, root: int, *, clause: bool, masked: Collection[int], slot: str | None) -> Tree:
    """The tree under `root`, less the `masked` mentions. X is written in `slot`, if one is given.

    A verb's event is written in the active voice, subject first, so that "soon he was killed by the
    giant" and "the giant killed him soon" are one event.
    """
    words = _breadth_first(syntax, root, clause, masked)
    truncated = len(words) > MAX_WORDS
    del words[MAX_WORDS:]
    branch = {root: root}
    for word in words[1:]:
        head = syntax.heads[word]
        branch[word] = word if head == root else branch[head]
    verbal = syntax.child(root, "cop") is None and syntax.is_verb(root)
    words.sort(key=lambda word: (_place(syntax, root, branch[word]) if verbal else 0, word))

    node = {word: place for place, word in enumerate(words)}
    attached = [word != root and _is_attached(syntax, word) for word in words]
    labels = [_label(syntax, root, word) for word in words]
    lead = "X " * (slot == SUBJECT)
    if verbal:
        particles = [child for child in syntax.children[root] if child in node and _is_particle(syntax, child)]
        parts = ["not"] * syntax.is_negated(root) + [labels[node[root]]] + ["X"] * (slot == OBJECT)
        labels[node[root]] = lead + " ".join(parts + [syntax.lemmas[word] for word in particles])
        for word in words:
            own_negation = syntax.is_negation(word) and root in (
                syntax.heads[word],
                _grandparent(syntax, word),
            )
            if word in particles or (own_negation and syntax.is_negated(root)):
                labels[node[word]] = ""
    else:
        first = node.get(c if (c := syntax.child(root, "cop")) is not None else root, node[root])
        labels[first] = lead + labels[first] + " X" * (slot == OBJECT)
    return Tree(
        indexes=words,
        parents=[-1 if word == root else node[syntax.heads[word]] for word in words],
        words=["" if fixed else _key(syntax, word) for word, fixed in zip(words, attached, strict=True)],
        labels=labels,
        attached=attached,
        truncated=truncated,
    )


def _breadth_first(syntax: Syntax, root: int, clause: bool, masked: Collection[int]) -> list[int]:
    words = [root]
    for word in words:
        words.extend(
            child
            for child in syntax.children[word]
            if child not in masked and not (clause and _leaves_clause(syntax, root, child))
        )
    return words


def _leaves_clause(syntax: Syntax, root: int, word: int) -> bool:
    relation = syntax.deprels[word].partition(":")[0]
    if relation in _OUTSIDE_CLAUSE:
        return True
    if relation == "conj":
        return syntax.heads[word] == root or syntax.is_verb(word) or syntax.child(word, "cop") is not None
    return relation in ("cc", "mark") and syntax.heads[word] == root


def _place(syntax: Syntax, root: int, branch: int) -> int:
    """Subject, verb, objects and what follows the verb, then what was fronted."""
    relation = syntax.deprels[branch]
    if branch == root:
        return 1
    if relation in ("nsubj", "obl:agent"):
        return 0
    if relation in ("nsubj:pass", "obj", "iobj"):
        return 2
    return 3 if branch > root else 4


def _grandparent(syntax: Syntax, word: int) -> int:
    """The verb that "no" denies through its subject or object; -1 for any other word."""
    head = syntax.heads[word]
    through = syntax.lemmas[word] == "no" and syntax.deprels[head] in ("nsubj", "nsubj:pass", "obj", "advmod")
    return syntax.heads[head] if through else -1


def _is_particle(syntax: Syntax, word: int) -> bool:
    relation = syntax.deprels[word]
    return relation == "compound:prt" or (
        relation == "advmod" and syntax.lemmas[word] in _PARTICLES and syntax.is_verb(syntax.heads[word])
    )


def _is_reflexive(syntax: Syntax, word: int) -> bool:
    return syntax.deprels[word] == "obj" and syntax.sentence.words[word].lower().endswith(("self", "selves"))


def _is_attached(syntax: Syntax, word: int) -> bool:
    return (
        syntax.deprels[word] in _FUNCTION_WORDS
        or syntax.is_negation(word)
        or _is_particle(syntax, word)
        or _is_reflexive(syntax, word)
    )


def _key(syntax: Syntax, word: int) -> str:
    if syntax.sentence.upos[word] in ("PUNCT", "SYM", "PRON", "AUX", "DET"):
        return ""
    return syntax.sentence.words[word]


def _label(syntax: Syntax, root: int, word: int) -> str:
    lemma, head = syntax.lemmas[word], syntax.heads[word]
    if syntax.deprels[word] == "case":
        by_agent = syntax.deprels[head] == "obl:agent" and syntax.heads[head] == root
        if by_agent or syntax.sentence.xpos[word] == "POS":
            return ""
    if _is_reflexive(syntax, word):
        return "oneself"
    if lemma in _UNDER_NEGATION and syntax.deprels[word] == "obj" and head == root:
        return _UNDER_NEGATION[lemma]
    if syntax.sentence.xpos[word] == "PRP" or (syntax.deprels[word] == "amod" and syntax.is_verb(word)):
        return syntax.sentence.words[word].lower()  # "to them" and "rushing water" read badly as lemmas
    return "not" if lemma == "n't" else lemma
