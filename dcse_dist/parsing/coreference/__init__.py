"""Rule-based coreference on Universal Dependencies trees. `docs/coreference.md` describes the rules."""

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference.chains import Chain
from dcse_dist.parsing.coreference.discourse import read_discourse
from dcse_dist.parsing.coreference.linker import Linker


def resolve(sentences: list[Sentence]) -> None:
    """Fill in `entities` for one document's trees. Chains are numbered in order of first mention."""
    mentions, quotes = read_discourse(sentences)
    Linker().link(mentions, quotes)
    for sentence in sentences:
        sentence.entities = [-1] * len(sentence.words)
    # A coordination follows its first conjunct, and so takes their common head word from it.
    chains = {(mention.sentence, mention.word): mention.chain for mention in mentions}
    numbers: dict[Chain | None, int] = {}
    for (index, word), chain in chains.items():
        sentences[index].entities[word] = numbers.setdefault(chain, len(numbers))
