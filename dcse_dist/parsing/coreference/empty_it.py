"""The "it" that refers to nothing."""

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.english import reference

_CLAUSES = ("ccomp", "csubj", "xcomp", "advcl", "acl", "acl:relcl")


def refers_to_nothing(sentence: Sentence, children: list[list[int]], word: int) -> bool:
    """Whether "it" is that of "it began to snow", "it seems that" or "it took an hour to"."""
    head = sentence.heads[word]
    if not sentence.deprels[word].startswith("nsubj"):
        return False
    own = {sentence.deprels[child]: child for child in children[head]}
    lemma = sentence.lemmas[head].lower()
    passed_on = own.get("xcomp", own.get("obj", head)) if lemma in reference.PASSING_VERBS else head
    if not reference.WEATHER_AND_TIME.isdisjoint((lemma, sentence.lemmas[passed_on])):
        return True
    if "cop" in own:
        is_cleft = "acl:relcl" in own and sentence.upos[head] in ("PROPN", "PRON")  # "it was Tom who"
        return is_cleft or own.get("xcomp", -1) > head or _clause_follows(sentence, children, head)
    if sentence.upos[passed_on] == "ADJ":  # "it became clear that"
        return any(_clause_follows(sentence, children, above) for above in (head, passed_on))
    if lemma in reference.RAISING_VERBS or "aux:pass" in own:
        return max(own.get("ccomp", -1), own.get("csubj", -1)) > head
    return lemma in reference.AFFECTING_VERBS and any(
        _clause_follows(sentence, children, above) for above in (head, own.get("obj", head))
    )


def _clause_follows(sentence: Sentence, children: list[list[int]], head: int) -> bool:
    """Whether a clause with "that" or "to" hangs on `head`, after it."""
    for clause in children[head]:
        deprel = sentence.deprels[clause]
        if clause > head and deprel in _CLAUSES:
            links = (sentence.lemmas[child] for child in children[clause] if sentence.deprels[child] == "mark")
            if deprel in ("csubj", "ccomp") or not reference.CLAUSE_LINKS.isdisjoint(links):
                return True
    return False
