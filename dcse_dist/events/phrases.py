"""An English event as people read it: "X is arrested" for the label `arrest X`."""

from collections.abc import Sequence

import pyarrow as pa

from dcse_dist.events.english.inflection import participle, third_person
from dcse_dist.events.syntax import OBJECT
from dcse_dist.parsing.english.lexicon import words

_NO_PASSIVE = words("be become befall cost fit get have lack let like make mean need resemble suit want wish")
_PLURAL = words("and people police they")


def phrases(subtrees: pa.Table) -> list[str]:
    """A phrase for each row of a table with `verb`, `slot`, `labels` and `parents`, such as `subtrees/`."""
    return list(map(phrase, *(subtrees[name].to_pylist() for name in ("verb", "slot", "labels", "parents"))))


def phrase(verb: str, slot: str, labels: Sequence[str], parents: Sequence[int]) -> str:
    """The nodes are a subtree's, in their written order. What has no verb, such as a set, reads as its labels do."""
    root = next((node for node, parent in enumerate(parents) if parent < 0), 0)
    if not verb or not labels:
        return " ".join(filter(None, labels))
    # A whole sentence with "be" has it in a node of its own, before the root.
    root = next((node for node in range(root) if labels[node] in ("be", "X be") and parents[node] == root), root)
    head = [word for word in labels[root].split() if word != "X"]
    place = next((place for place, word in enumerate(head) if word == "be" or word.endswith(verb)), None)
    if place is None:
        return " ".join(filter(None, labels))
    adverbs, verb, particles = head[:place], head[place], head[place + 1 :]
    doer = ["they" if label == "them" else label for label in labels[:root] if label]
    rest = list(filter(None, labels[root + 1 :]))
    if "X" not in labels[root].split():
        return " ".join([*doer, *_active(doer, adverbs, verb), *particles, *rest])
    if slot != OBJECT or verb == "be":
        return " ".join([*doer, "X", *_active([], adverbs, verb), *particles, *rest])
    if doer or verb in _NO_PASSIVE:
        objects = labels[root].split()[place + 1 :]  # X, where it stands among the particles
        return " ".join([*(doer or ["someone"]), *_active(doer, adverbs, verb), *objects, *rest])
    return " ".join(["X is", *adverbs, participle(verb), *particles, *rest])


def _active(doer: list[str], adverbs: list[str], verb: str) -> list[str]:
    plural = not _PLURAL.isdisjoint(doer)
    if verb == "be":
        return ["are" if plural else "is", *adverbs]
    if adverbs == ["not"]:
        return ["do not" if plural else "does not", verb]
    return [*adverbs, verb if plural else third_person(verb)]
