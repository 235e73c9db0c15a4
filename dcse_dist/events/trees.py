"""The tree of an event: the words that DCSE chooses from, in the order in which they are written."""

from dataclasses import dataclass

from dcse_dist.events.arguments import preposition
from dcse_dist.events.clauses import Clause
from dcse_dist.events.english.cues import NEGATIONS, NEGATIVE_PRONOUNS
from dcse_dist.events.english.idioms import LIGHT_VERBS, PARTICLES
from dcse_dist.events.syntax import OBJECT, SUBJECT, Syntax
from dcse_dist.events.wording import is_aside, is_needed, written_form

MAX_WORDS = 64  # a subtree is a 64-bit mask

_OUTSIDE_CLAUSE = frozenset(
    {"advcl", "ccomp", "acl", "parataxis", "csubj", "punct", "discourse", "vocative", "reparandum", "list", "appos"}
)
_FUNCTION_WORDS = frozenset({"case", "compound:prt", "mark", "cop", "cc", "fixed", "expl:pv"})
_WITHOUT_VECTOR = frozenset({"PUNCT", "SYM", "PRON", "AUX", "DET"})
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


def build_tree(syntax: Syntax, clause: Clause, mask: Mask | None, *, whole: bool, unit: str) -> Tree:
    """The tree under the clause's word. Unless it is `whole`, its sub-clauses and asides are left out.

    A verb's event is written in the active voice, subject first, so that "soon he was killed by the
    giant" and "the giant killed him soon" are one event. Where the `unit` is the clause, the words that others need
    are attached to them. Where it is the sentence, as in the paper, a subtree is written exactly as it was chosen.
    """
    root, heads, deprels = clause.word, syntax.heads, syntax.deprels
    words, attaches = _breadth_first(syntax, clause, mask, whole), unit == "clause"
    truncated = len(words) > MAX_WORDS
    del words[MAX_WORDS:]
    copula = syntax.child(root, "cop")
    verbal = syntax.upos[root] == "VERB" and (copula is None or not whole)
    if verbal:
        places = {root: 1}
        for word in words[1:]:
            head = heads[word]
            places[word] = _PLACES.get(deprels[word], 3 if word > root else 4) if head == root else places[head]
        words.sort(key=lambda word: (places[word], word))
    else:
        words.sort()

    node = {word: place for place, word in enumerate(words)}
    tree = Tree(words, [node.get(heads[word], -1) for word in words], [], [], [], truncated)
    particles = []
    for word in words:
        key, label, attached = _node(syntax, word, root, attaches)
        if verbal and heads[word] == root and attached and not key and _is_particle(syntax, word):
            particles.append(label)
            label = ""
        tree.words.append(key)
        tree.labels.append(label)
        tree.attached.append(attached)

    slot = mask.slot if mask else None
    if verbal:
        _write_denial(syntax, clause, tree, node)
        tree.labels[node[root]] = _verb_label(syntax, clause, mask, particles)
        if syntax.english and attaches:
            _complete(syntax, root, tree, node, mask, bool(particles))
    else:
        first = node.get(root if copula is None else copula, node[root])
        tree.labels[first] = "X " * (slot == SUBJECT) + tree.labels[first] + " X" * (slot == OBJECT)
    return tree


def _breadth_first(syntax: Syntax, clause: Clause, mask: Mask | None, whole: bool) -> list[int]:
    root, entities = clause.word, syntax.sentence.entities
    masked, actor = (mask.word, mask.actor) if mask else (-1, -1)
    words = [root]
    for word in words:
        if len(words) > MAX_WORDS:
            break
        for child in syntax.children[word]:
            # A reflexive stays: "X find oneself" is not "X find".
            if child == masked or (entities[child] == actor >= 0 and not _is_reflexive(syntax, child)):
                continue
            if whole or not _leaves_clause(syntax, clause, child):
                words.append(child)
    return words


def _leaves_clause(syntax: Syntax, clause: Clause, word: int) -> bool:
    relation = syntax.deprels[word]
    if relation in _OUTSIDE_CLAUSE or (":" in relation and _is_outer(relation)):
        return True
    on_root = syntax.heads[word] == clause.word
    if relation == "conj":
        return on_root or syntax.upos[word] == "VERB" or syntax.child(word, "cop") is not None
    if on_root:
        if relation in ("cc", "mark", "cop", "dep") or (relation == "xcomp" and word in clause.apart):
            return True
        if word in clause.denying and not clause.denial:  # "not only", "until noon"
            return True
    return syntax.english and relation != "det" and is_aside(syntax, word)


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
        return "", "" if by_agent or syntax.xpos[word] == "POS" else lemma, True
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
    return key, label, attaches and is_needed(syntax, word)


def _is_particle(syntax: Syntax, word: int) -> bool:
    relation = syntax.deprels[word]
    if relation != "advmod" or not syntax.english:
        return relation == "compound:prt"
    return syntax.lemmas[word] in PARTICLES and syntax.is_verb(syntax.heads[word])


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
    parts = [clause.denial, verb] if clause.denial else [verb]
    if mask is None:
        return " ".join(parts + particles)
    if syntax.english and syntax.words[root] == "born":
        return " ".join(["X", *parts[:-1], "be born"])
    if mask.slot == SUBJECT:
        return " ".join(["X", *parts, *particles])
    link = preposition(syntax, root, mask.word)
    return " ".join([*parts, *particles, link, "X"] if link else [*parts, "X", *particles])


def _complete(syntax: Syntax, root: int, tree: Tree, node: dict[int, int], mask: Mask | None, particle: bool) -> None:
    """Attach what only the whole event shows to be needed: the gift of "give X", the place of "get to"."""
    own = [child for child in syntax.children[root] if child in node]
    if mask is not None and mask.slot == OBJECT:
        wanted = [child for child in own if syntax.deprels[child] == "obj"]
    elif syntax.lemmas[root] in LIGHT_VERBS and not particle:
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
