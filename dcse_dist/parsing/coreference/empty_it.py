"""The "it" that refers to nothing."""

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.english import reference

_LONGEST_RUN = 3  # verbs, as in "it seemed to be going to rain"


def refers_to_nothing(sentence: Sentence, children: list[list[int]], word: int) -> bool:
    """Whether "it" is that of "it began to snow", "it seems that", "it took an hour to" or "found it hard to"."""
    head, deprel = sentence.heads[word], sentence.deprels[word]
    lemmas, deprels = sentence.lemmas, sentence.deprels
    if deprel == "obj":
        judgements = (child for child in children[head] if deprels[child] == "xcomp" and sentence.upos[child] != "VERB")
        return lemmas[head] in reference.JUDGING_VERBS and any(
            _clause_follows(sentence, children, above) for judgement in judgements for above in (judgement, head)
        )
    if not deprel.startswith("nsubj"):
        return False
    for _ in range(_LONGEST_RUN):
        if _is_impersonal(sentence, children, head):
            return True
        complement = next((child for child in children[head] if deprels[child] in ("xcomp", "advcl")), None)
        if complement is None or lemmas[head] not in reference.PASSING_VERBS:
            break
        if any(deprels[child].startswith("nsubj") for child in children[complement]):
            break
        if sentence.upos[complement] == "ADJ" and _clause_follows(sentence, children, complement):
            return True  # "it became clear that"
        head = complement
    return False


def _is_impersonal(sentence: Sentence, children: list[list[int]], head: int) -> bool:
    lemma = sentence.lemmas[head].lower()
    if lemma in reference.WEATHER_AND_TIME:
        return True
    own = {sentence.deprels[child]: child for child in children[head]}
    if lemma in reference.WEATHER_ALONE:
        return own.keys().isdisjoint(("obj", "obl", "aux:pass", "compound:prt"))
    if lemma in reference.PASSING_VERBS and "obj" in own and sentence.lemmas[own["obj"]] in reference.WEATHER_AND_TIME:
        return sentence.lemmas[own["obj"]] in reference.WEATHER or sentence.xpos[own["obj"]] == "VBG"
    if "cop" in own:
        is_cleft = "acl:relcl" in own and sentence.upos[head] in ("PROPN", "PRON")  # "it was Tom who"
        return is_cleft or own.get("xcomp", -1) > head or _clause_follows(sentence, children, head)
    is_aside = sentence.deprels[head] == "parataxis" or sentence.lemmas[own.get("mark", head)] == reference.AS
    if lemma in reference.RAISING_VERBS and is_aside and own.keys().isdisjoint(("obj", "obl", "xcomp")):
        return True  # "as it turned out", "he was, it seems, away"
    if lemma in reference.RAISING_VERBS or "aux:pass" in own:
        return max(own.get("ccomp", -1), own.get("csubj", -1)) > head or (
            "xcomp" in own and sentence.upos[own["xcomp"]] == "ADJ" and _clause_follows(sentence, children, head)
        )
    if lemma in reference.FEELING_VERBS or lemma in reference.COSTING_VERBS:
        if "compound:prt" in own or (lemma not in reference.FEELING_VERBS and "obj" not in own):
            return False
        return any(_clause_follows(sentence, children, above) for above in (head, own.get("obj", head)))
    return False


def _clause_follows(sentence: Sentence, children: list[list[int]], head: int) -> bool:
    """Whether a clause with "that" or "to" hangs on `head`, after it."""
    for clause in children[head]:
        deprel = sentence.deprels[clause]
        if clause < head or deprel not in ("ccomp", "csubj", "xcomp", "advcl", "acl", "acl:relcl"):
            continue
        if deprel == "csubj" or (deprel == "ccomp" and sentence.upos[head] != "VERB"):
            return True
        if any(
            sentence.deprels[child] == "mark" and sentence.lemmas[child] in reference.CLAUSE_LINKS
            for child in children[clause]
        ):
            return True
    return False
