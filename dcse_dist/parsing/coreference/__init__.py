"""Coreference on Universal Dependencies trees, by rules and a few fitted weights. See `docs/coreference.md`."""

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference.actors import Actor
from dcse_dist.parsing.coreference.discourse import read_discourse
from dcse_dist.parsing.coreference.linker import Linker
from dcse_dist.parsing.coreference.universal import resolve_by_features
from dcse_dist.parsing.english.detection import is_english

REVISION = 4  # raise it when the same trees give other actors. Stored trees are then resolved again, not parsed.


def resolve(sentences: list[Sentence]) -> None:
    """Fill in `entities` for one document's trees. Actors are numbered in order of first mention."""
    for sentence in sentences:
        sentence.entities = [-1] * len(sentence.words)
    if not is_english(word for sentence in sentences for word in sentence.words):
        resolve_by_features(sentences)
        return
    mentions, quotes = read_discourse(sentences)
    Linker().link(mentions, quotes)
    numbers: dict[Actor, int] = {}
    for mention in mentions:
        actor = mention.actor
        # In "Ann and Bo", the head word stands for Ann, and "and" for the two if they are mentioned again.
        if actor and not (mention.members and actor.count == 1):
            word = mention.link if mention.members else mention.word
            sentences[mention.sentence].entities[word] = numbers.setdefault(actor, len(numbers))
