"""The tree of an event: the words that DCSE chooses from, in the order in which they are written."""

from dataclasses import dataclass

from dcse_dist.events.arguments import preposition
from dcse_dist.events.clauses import Clause
from dcse_dist.events.english.cues import NEGATIONS, NEGATIVE_PRONOUNS
from dcse_dist.events.english.idioms import LIGHT_VERBS, NEED_OBJECT, PARTICLES, SOMEONE, SOMETHING
from dcse_dist.events.english.valency import INTRANSITIVE
from dcse_dist.events.syntax import OBJECT, SUBJECT, Syntax
from dcse_dist.events.wording import is_aside, is_needed, written_form
from dcse_dist.parsing.english import lexicon

MAX_WORDS = 64  # a subtree is a 64-bit mask

_OUTSIDE_CLAUSE = lexicon.words("""
    acl acl:relcl advcl appos ccomp csubj discourse dislocated list parataxis punct reparandum vocative
""")
_FUNCTION_WORDS = frozenset({"case", "compound:prt", "mark", "cop", "cc", "fixed", "expl:pv"})
_WITHOUT_VECTOR = frozenset({"PUNCT", "SYM", "PRON", "AUX", "DET"})
_PLAIN = frozenset({"case", "nsubj", "obj", "amod", "compound", "nmod:poss"})
_PLACES = {"nsubj": 0, "obl:agent": 0, "nsubj:pass": 2, "obj": 2, "iobj": 2}  # the verb's is 1


@dataclass(slots=True)
class Tree:
    """Lists with an item a node."""

    indexes: list[int]  # the node's word in the sentence
    parents: list[int]  # a node; -1 at the root
    words: list[str]  # the key to the node's vector; "" for a function word, which has none
    labels: list[str]  # how the node is written in an event; the root's holds X, negation and particle
    attached: list[bool]  # written whenever its parent is: a preposition, or a word that the parent's meaning needs
    truncated: bool


@dataclass(frozen=True, slots=True)
class Mask:
    """Whom an event writes as X."""

    word: int
    slot: str
    actor: int = -1  # its other mentions are left out too


class ClauseWords:
    """The words under a clause's own, of which each of its actors gets a tree.

    Unless the clause is taken `whole`, its sub-clauses and asides are left out. Where the `unit` is the clause, the
    words that others need are attached to them. Where it is the sentence, as in the paper, none are.
    """

    def __init__(self, syntax: Syntax, clause: Clause, *, whole: bool, unit: str, target: int | None = None) -> None:
        """`target` is the verb's object, which may stand outside the clause: "the fish that he caught"."""
        self.syntax, self.clause, self.whole, self.attaches = syntax, clause, whole, unit == "clause"
        root = clause.word
        self.copula = syntax.child(root, "cop") if whole else None
        self.verbal = not whole or (syntax.upos[root] == "VERB" and self.copula is None)
        self.heads, self.places = {root: -1}, {root: 1}  # a head comes before its dependants
        self.nodes = {root: _node(syntax, root, root, self.attaches)}
        self.particles: list[str] = []  # they are written with the verb
        waiting = [root]
        for word in waiting:
            for child in syntax.children[word] if len(waiting) <= 2 * MAX_WORDS else ():
                if whole or not _leaves_clause(syntax, clause, child):
                    waiting.append(child)
                    self._add(child, word)
        if target is not None and target not in self.heads and syntax.english and not whole:
            key, label, _ = _node(syntax, target, root, False)
            self.heads[target], self.places[target] = root, 2
            self.nodes[target] = (key or label, label, syntax.lemmas[root] in NEED_OBJECT)

    def _add(self, word: int, head: int) -> None:
        syntax, root = self.syntax, self.clause.word
        self.heads[word] = head
        self.places[word] = _place(syntax, word, root) if head == root else self.places[head]
        key, label, attached = self.nodes[word] = _node(syntax, word, root, self.attaches)
        if attached and not key and self.verbal and head == root and _is_particle(syntax, word):
            self.particles.append(label)
            self.nodes[word] = ("", "", True)

    def tree(self, mask: Mask | None) -> Tree:
        """A verb's event is written in the active voice, subject first, so that "soon he was killed by the
        giant" and "the giant killed him soon" are one event."""
        syntax, root = self.syntax, self.clause.word
        unmasked = self._unmasked(mask)
        words = sorted(unmasked[:MAX_WORDS])
        if self.verbal:
            words.sort(key=self.places.__getitem__)
        node = dict(zip(words, range(MAX_WORDS), strict=False))
        keys, labels, attached = map(list, zip(*map(self.nodes.__getitem__, words), strict=True))
        parents = [node.get(self.heads[word], -1) for word in words]
        tree = Tree(words, parents, keys, labels, attached, len(unmasked) > MAX_WORDS)
        if self.verbal:
            _write_denial(syntax, self.clause, tree, node)
            labels[node[root]] = _verb_label(syntax, self.clause, mask, self.particles)
            if syntax.english and self.attaches:
                _complete(syntax, root, tree, node, mask, bool(self.particles))
        elif mask is not None:
            first = node.get(root if self.copula is None else self.copula, node[root])
            labels[first] = f"X {labels[first]}" if mask.slot == SUBJECT else f"{labels[first]} X"
        return tree

    def _unmasked(self, mask: Mask | None) -> list[int]:
        if mask is None:
            return list(self.heads)
        syntax, root, entities = self.syntax, self.clause.word, self.syntax.sentence.entities
        kept = {root: None}
        for word, head in self.heads.items():
            if head not in kept or word == mask.word:
                continue
            if head == root and not self.whole and _is_rival(syntax, word, mask):
                continue
            # An object or a reflexive stays: "X find oneself" is not "X find".
            is_object = syntax.deprels[word] == "obj" and not self.whole
            if not entities[word] == mask.actor >= 0 or is_object or _is_reflexive(syntax, word):
                kept[word] = None
        return list(kept)


def _is_rival(syntax: Syntax, word: int, mask: Mask) -> bool:
    """True of a second subject, and of the "him" of "gave him X", which would read "give X someone"."""
    if mask.slot == SUBJECT:
        return syntax.deprels[word] == "nsubj"
    return syntax.deprels[word] in ("iobj", "obj") and word < mask.word and syntax.deprels[mask.word] == "obj"


def _place(syntax: Syntax, child: int, root: int) -> int:
    """The subject comes first, then the verb, its objects, what followed it, and last other adverbials."""
    is_last = child < root or (syntax.deprels[child] == "advmod" and syntax.words[child].endswith("ly"))
    return _PLACES.get(syntax.deprels[child], 4 if is_last else 3)


def _leaves_clause(syntax: Syntax, clause: Clause, word: int) -> bool:
    relation = syntax.deprels[word]
    if relation in _PLAIN and not clause.denying and not clause.apart:
        return False
    if relation in _OUTSIDE_CLAUSE or (":" in relation and _is_outer(relation)):
        return True
    on_root = syntax.heads[word] == clause.word
    if relation == "conj":
        return on_root or syntax.upos[word] == "VERB" or syntax.child(word, "cop") is not None
    if relation == "cc":
        return on_root or syntax.deprels[syntax.heads[word]] != "conj"
    if on_root and (relation in ("mark", "cop", "dep", "expl") or (relation == "obl" and syntax.upos[word] == "ADP")):
        return True
    if word in clause.apart or (word in clause.denying and not clause.denial):  # "not only", "until noon"
        return True
    if not syntax.english or relation in _PLAIN or word in clause.denying:
        return False
    if relation in ("aux", "aux:pass"):  # but for "want to be paid"
        return on_root or relation == "aux"
    return syntax.words[word] in ("a", "an", "the") if relation == "det" else is_aside(syntax, word)


def _is_outer(relation: str) -> bool:
    """The subject of "the plan is to dress up" is none of the dressing."""
    return relation.endswith(":outer") or relation.partition(":")[0] in _OUTSIDE_CLAUSE


def _node(syntax: Syntax, word: int, root: int, attaches: bool) -> tuple[str, str, bool]:
    """The word's key, its label, and whether it is attached."""
    relation, tag, lemma = syntax.deprels[word], syntax.upos[word], syntax.lemmas[word]
    key = "" if tag in _WITHOUT_VECTOR else syntax.sentence.words[word]
    if word == root:
        return key, lemma, False
    if relation in _FUNCTION_WORDS:
        head = syntax.heads[word]
        by_agent = relation == "case" and syntax.deprels[head] == "obl:agent" and syntax.heads[head] == root
        if by_agent or syntax.xpos[word] == "POS":
            return "", "", True
        return "", syntax.words[word] if syntax.english and tag == "VERB" else lemma, True  # "following"
    if not syntax.english:
        if syntax.has_feature(word, "Polarity=Neg") and relation == "advmod":
            return "", lemma, True
        return key, lemma, attaches and relation == "xcomp"
    if relation == "det" and lemma not in NEGATIONS:
        return key, lemma, False
    label = written_form(syntax, word)
    if relation in ("advmod", "det", "cc:preconj") and (lemma in NEGATIONS or _is_particle(syntax, word)):
        return "", label, True
    if relation == "obj" and label == "oneself":
        return "", label, True
    if attaches and relation in ("obj", "nsubj:pass") and (label in (SOMEONE, SOMETHING) or label == "them"):
        key = SOMEONE if label == "them" else label  # so that DCSE can keep it: "X kill" is no whole event
    return key, label, attaches and is_needed(syntax, word)


def _is_particle(syntax: Syntax, word: int) -> bool:
    relation = syntax.deprels[word]
    if relation != "advmod" or not syntax.english:
        return relation == "compound:prt"
    head = syntax.heads[word]
    is_near = 0 < word - head < 6 and syntax.words[word - 1] != "right"  # "right away"
    return is_near and syntax.lemmas[word] in PARTICLES and syntax.is_verb(head)


def _is_reflexive(syntax: Syntax, word: int) -> bool:
    return syntax.english and syntax.words[word].endswith(("self", "selves"))


def _write_denial(syntax: Syntax, clause: Clause, tree: Tree, node: dict[int, int]) -> None:
    """The verb's label holds the denial, so the words that made it are not written again."""
    for word in clause.denying:
        if word not in node:
            continue
        is_object = syntax.english and not syntax.deprels[word].startswith("nsubj") and word > clause.word
        tree.words[node[word]] = ""
        tree.labels[node[word]] = NEGATIVE_PRONOUNS.get(syntax.words[word], "") * (
            is_object and syntax.deprels[word] != "det"
        )
        if not is_object and syntax.word_at(word + 1) == "of" and word + 1 in node:
            tree.labels[node[word + 1]] = ""  # "none of the guards came"


def _verb_label(syntax: Syntax, clause: Clause, mask: Mask | None, particles: list[str]) -> str:
    root = clause.word
    verb = syntax.lemmas[root]
    if syntax.english and syntax.word_at(root - 1) == "-" and root > 1 and not syntax.sentence.spaces[root - 1]:
        verb = f"{syntax.words[root - 2]}-{verb}"  # "re-elect"
    elif syntax.upos[root] == "ADJ":
        verb = f"be {verb}"
    parts = [clause.denial, verb] if clause.denial else [verb]
    if mask is None:
        return " ".join(parts + particles)
    if syntax.english and syntax.words[root] == "born":
        return " ".join(["X", *parts[:-1], "be born"])
    if mask.slot == SUBJECT:
        return " ".join(["X", *parts, *particles] + [SOMETHING] * _takes_clause(syntax, root))
    link = preposition(syntax, root, mask.word)
    return " ".join([*parts, *particles, link, "X"] if link else [*parts, "X", *particles])


def _takes_clause(syntax: Syntax, verb: int) -> bool:
    """True of "discovered that it was gone", which is written "X discover something"."""
    complement = syntax.child(verb, "ccomp")
    if complement is None or complement < verb or not syntax.english or syntax.upos[verb] != "VERB":
        return False
    takes_object = syntax.lemmas[verb] not in INTRANSITIVE or syntax.lemmas[verb] in ("confess", "decide")
    return takes_object and syntax.child(verb, "obj", "xcomp") is None


def _complete(syntax: Syntax, root: int, tree: Tree, node: dict[int, int], mask: Mask | None, particle: bool) -> None:
    """Attach what only the whole event shows to be needed: the gift of "give X", the place of "get to"."""
    if mask is not None and mask.slot == OBJECT:
        wanted = [child for child in syntax.children[root] if syntax.deprels[child] == "obj" and child in node]
    elif syntax.lemmas[root] in LIGHT_VERBS and not particle:
        own = [child for child in syntax.children[root] if child in node]
        if any(tree.attached[node[child]] and tree.labels[node[child]] for child in own):
            return
        roles = ("nsubj:pass", "obl", "advmod")
        wanted = [
            child for child in own if syntax.deprels[child] in roles and (child > root or syntax.is_passive(root))
        ]
    else:
        return
    for child in wanted[:1]:
        tree.attached[node[child]] = True
