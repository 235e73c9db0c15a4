"""The English words that converting a tree's labels and guessing its tags depend on."""

COPULA = "be"
NEGATION = "not"
CONTRACTED_NEGATIONS = frozenset({"n't", "n’t"})
INFINITIVE_MARKER = "to"
AGENT_MARKER = "by"

LINKING_VERBS = frozenset({"appear", "become", "remain", "resemble", "seem", "stay"})
SMALL_CLAUSE_VERBS = frozenset({"hear", "help", "let", "make", "see", "watch"})  # "she let him go"
PLACE_ADVERBS = frozenset({"away", "back", "here", "there", "where"})  # may be the predicate: "he was away"
MODALS = frozenset({"can", "could", "may", "might", "must", "shall", "should", "will", "would"})
PRONOUN_TAGS = {"who": "WP", "whom": "WP", "what": "WP", "whose": "WP$", "which": "WDT", "that": "DT"}


def inflected_verb_tag(word: str, has_auxiliary: bool) -> str:
    """The likeliest Penn tag of a verb form, in lower case, that is not its lemma."""
    if word.endswith("ing"):
        return "VBG"
    if word.endswith("s") and word != "was":
        return "VBZ"
    return "VBN" if has_auxiliary else "VBD"
