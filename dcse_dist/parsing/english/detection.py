"""Whether some words are English."""

from collections.abc import Iterable
from itertools import islice

from dcse_dist.parsing.english.lexicon import words as word_set

# Neither list has a word that is common on the other side, such as "a", "in", "was", "die" or "on".
_ENGLISH = word_set("""
    the and of to he she it they that with his her you were had have this from not is at by we my him them their
    be been would there what which when who but your into out up did does are our its if
""")
_FOREIGN = word_set("""
    le la les un une des du de et est il elle ils elles je nous vous ne pas que qui dans sur avec au aux ce cette ses
    el los las una unos y en por para del se su sus es está fue pero él ella lo
    di che è gli della nel si ha sono ho uma não em ele ela foi com
    der das und ist nicht ein eine einen sie er ich wir den dem mit zu auf im sich wurde
    het een ik hij zij niet zijn op och att det är inte og ikke jeg jag hon han på
    nie się jest na że byl že ja ei oli hän az egy nem és ve bir bu yang dan tidak și în của và không
""")
_IN_NAMES = word_set("le la les de des du el los las del di della der van al")
_ENOUGH = 1000
_LONG, _LEAST_SHARE = 40, 0.02  # even a table of prices has more of these words
_LAST_LATIN = "\u024f"


def is_english(words: Iterable[str]) -> bool:
    """False only on evidence: another script, more small words of other languages than of English, or a long
    stretch with next to none of English. `words` may be tokens or `text.split()`; the first thousand decide.
    """
    given = [word.strip(".,;:!?\"'") for word in islice(words, _ENOUGH) if word[:1].isalpha()]
    sample = [word.lower() for word in given]
    english = sum(map(_ENGLISH.__contains__, sample))
    # Before a capital, a small word may be part of a name: "El Paso", "van der Berg".
    followed = zip(sample, [*given[1:], ""], strict=False)
    free = (word for word, after in followed if word not in _IN_NAMES or not after[:1].isupper())
    foreign = sum(map(_FOREIGN.__contains__, free)) + sum(word[0] > _LAST_LATIN for word in sample)
    if len(sample) >= _LONG and english < _LEAST_SHARE * len(sample):
        return False
    return foreign <= english or 4 * foreign < len(sample) < _LONG
