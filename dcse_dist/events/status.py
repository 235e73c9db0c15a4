"""Whether the text tells an event as a fact, or as a habit, a possibility, a question or an order."""

from dcse_dist.events.arguments import is_someone
from dcse_dist.events.clauses import ACTUAL, COMMAND, GENERAL, MODAL, PAST, POSSIBLE, PRESENT, QUESTION, Clause
from dcse_dist.events.complements import Bond
from dcse_dist.events.english import cues, verbs
from dcse_dist.events.syntax import Syntax

_BOUNDARIES = frozenset({'"', "'", "“", "”", "‘", "’", "``", "''", "«", "»", "!", "?", ";", ":", "(", "„"})
_NEAR = 60  # words; a search goes no farther, so that an endless sentence costs no more a word
_UNREAL = (POSSIBLE, QUESTION, COMMAND)
_MAIN = frozenset({"root", "parataxis", "ccomp", "dep"})
_BY_BOND = {Bond.POSSIBLE: POSSIBLE, Bond.HABIT: GENERAL, Bond.INSIDE: POSSIBLE}
_UNREAL_MOODS = ("Cnd", "Sub", "Pot", "Opt", "Jus", "Des", "Nec", "Prp", "Irr", "Qot")
_BY_FEATURE = {
    "Mood=Imp": COMMAND,
    "Mood=Int": QUESTION,
    **dict.fromkeys((f"Mood={mood}" for mood in _UNREAL_MOODS), POSSIBLE),
    **dict.fromkeys(("Tense=Fut", "VerbType=Mod"), POSSIBLE),
    "Aspect=Hab": GENERAL,
}


def endings(syntax: Syntax) -> list[tuple[int, str]]:
    """For each word, where its stretch of the sentence starts, and the mark that ends it.

    Quotation marks start a new stretch, so the "?" of '"Why?" he asked' is not the mark of "asked".
    """
    found: list[tuple[int, str]] = []
    start = 0
    for place, word in enumerate(syntax.words):
        if word in _BOUNDARIES and syntax.xpos[place] != "POS":
            found += [(start, word)] * (place + 1 - start)
            start = place + 1
    return found + [(start, "")] * (len(syntax.words) - start)


def read_mood(syntax: Syntax, clause: Clause, bond: Bond, ending: tuple[int, str]) -> str:
    """The status that grammar gives a clause. The clauses above it must have theirs."""
    above, first = clause.above, clause.first
    if bond is not Bond.NONE and above is not None:
        if above.mood in (QUESTION, COMMAND) and bond is not Bond.INSIDE:
            return above.mood
        if bond is Bond.DONE and syntax.lemmas[above.word] == "help":
            return ACTUAL  # "could not help laughing"
        return POSSIBLE if above.mood == POSSIBLE else _BY_BOND.get(bond, above.mood)
    if ending[1] == "?" and _is_asked(syntax, clause, ending[0]):
        return QUESTION
    if syntax.sentence.feats is not None and (marked := _by_features(syntax, clause)):
        return marked
    if not syntax.english:
        unfinished = syntax.has_feature(clause.word, "VerbForm=Inf") and not clause.auxiliaries
        return (first.mood if first is not None else POSSIBLE) if unfinished else ACTUAL
    if clause.shares and first is not None:
        return first.mood if first.mood != ACTUAL else _by_adverbs(syntax, clause) or ACTUAL
    if clause.tense != PAST and _is_command(syntax, clause, ending):
        return COMMAND
    if found := _by_place(syntax, clause):
        return found
    if clause.tense == MODAL:
        modal = syntax.lemmas[clause.auxiliaries[0] if clause.auxiliaries else clause.word]
        if modal in ("can", "could") and syntax.lemmas[clause.word] in ("see", "hear", "feel", "smell"):
            return POSSIBLE if len(clause.auxiliaries) > 1 or clause.denial or clause.link else ACTUAL
        return GENERAL if modal == "would" and _by_adverbs(syntax, clause) == GENERAL else POSSIBLE
    if found := _by_adverbs(syntax, clause):
        return found
    if first is not None and first.mood == GENERAL and first.tense == clause.tense:
        return GENERAL
    return ACTUAL if clause.tense or above is None else _without_tense(syntax, clause, above)


def status(syntax: Syntax, clause: Clause, doer: int | None, told_in_present: bool) -> str:
    """The clause's mood, unless that is `actual` and its tense or its verb speaks of what lasts."""
    if clause.mood != ACTUAL or not syntax.english:
        return clause.mood
    verb, lemma = clause.word, syntax.lemmas[clause.word]
    is_sudden = lemma in verbs.STATES and lemma.endswith("ed")  # "was startled"
    if not (syntax.is_verb(verb) or is_sudden) or (not told_in_present and _is_timeless(syntax, clause)):
        return GENERAL
    if lemma == "have":
        target = syntax.child(verb, "obj")
        happened = target is not None and syntax.lemmas[target] in verbs.HAPPENINGS
        return ACTUAL if happened or syntax.child(verb, "xcomp") is not None else GENERAL
    if lemma in verbs.STATIVE:
        return ACTUAL if syntax.words[verb] == "born" or syntax.child(verb, "compound:prt") is not None else GENERAL
    return GENERAL if not told_in_present and _describes(syntax, clause, doer) else ACTUAL


def _describes(syntax: Syntax, clause: Clause, doer: int | None) -> bool:
    """True of what only says how things stand: "looked pale", "the road led north", "a wall covered with ivy"."""
    verb, lemma, above = clause.word, syntax.lemmas[clause.word], clause.above
    complement = syntax.child(verb, "xcomp")
    if lemma in verbs.LINKING and complement is not None and not syntax.is_verb(complement):
        return True
    before = syntax.words[max(verb - _NEAR, 0) : verb]
    if syntax.child(verb, "compound:prt", "obl:tmod") is not None or not cues.THEN.isdisjoint(before):
        return False
    is_relative = clause.relation in ("acl", "acl:relcl") and not clause.link
    if is_relative and above is not None and clause.tense and not clause.perfect and _is_lasting(syntax, above):
        return True  # "he was a man who paid his debts"
    if doer is not None and is_relative and syntax.words[doer] in ("that", "which"):
        doer = clause.governor
    if doer is not None and is_someone(syntax.sentence, doer):
        return False
    if not syntax.is_passive(verb):
        return doer is not None and lemma in verbs.DESCRIBING
    if lemma in verbs.DESCRIBING_PASSIVES:
        return True
    restricts = clause.relation == "acl" and syntax.word_at(clause.governor + 1) != ","
    return restricts and not is_someone(syntax.sentence, clause.governor)


def _is_lasting(syntax: Syntax, clause: Clause) -> bool:
    lemma = syntax.lemmas[clause.word]
    return not syntax.is_verb(clause.word) or lemma == "be" or lemma in verbs.STATIVE or clause.mood == GENERAL


def _is_timeless(syntax: Syntax, clause: Clause) -> bool:
    """True of a simple present, and of a participle that goes with one."""
    for _ in range(3):
        if clause.tense or clause.above is None or clause.perfect or clause.link in cues.FACT_LINKS:
            break
        if syntax.xpos[clause.word] == "VBN":
            return False
        clause = clause.above
    if clause.tense != PRESENT or clause.perfect:
        return False
    own = clause.first if clause.shares and clause.first is not None else clause
    contracted = bool(own.auxiliaries) and syntax.words[own.auxiliaries[0]] in ("'s", "’s")
    return syntax.xpos[own.word] != "VBG" and not (contracted and syntax.xpos[own.word] == "VBN")


def _by_features(syntax: Syntax, clause: Clause) -> str:
    marked = (found for feature, found in _BY_FEATURE.items() for word in (clause.word, *clause.auxiliaries)
              if syntax.has_feature(word, feature))  # fmt: skip
    return next(marked, "")


def _is_asked(syntax: Syntax, clause: Clause, start: int) -> bool:
    """Of the clauses before a question mark, the main ones ask. "Did he leave after he paid?" says that he paid."""
    if clause.is_inverted and clause.relation != "advcl":
        return True
    if clause.first is not None and clause.first.word >= start:
        return clause.first.mood == QUESTION
    if clause.above is not None and start <= clause.above.word and clause.above.mood == QUESTION:
        return False
    if clause.relation not in _MAIN or clause.link:
        return False
    # "He left, but did he pay?"
    return not any(
        syntax.deprels[child] == "conj" and syntax.is_verb(child) and Clause(syntax, child, None).is_inverted
        for child in syntax.children[clause.word]
    )


def _is_command(syntax: Syntax, clause: Clause, ending: tuple[int, str]) -> bool:
    verb, words, above = clause.word, syntax.words, clause.above
    opener = clause.auxiliaries[0] if clause.auxiliaries else verb
    if clause.link or syntax.xpos[opener] not in ("VB", "VBP") or words[opener] != syntax.lemmas[opener]:
        return False
    if clause.auxiliaries and words[opener] not in cues.DO and words[opener] not in ("be", "get"):
        return False
    opens_speech = above is None or not ending[0] <= above.word < verb or syntax.word_at(opener - 1) == ","
    if clause.relation not in _MAIN and not (clause.relation == "advcl" and opener == ending[0]):
        return False
    if clause.subject is None:
        return opens_speech and (clause.first is None or clause.first.tense != PRESENT or clause.first.mood == COMMAND)
    if syntax.word_at(opener - 1) == "," and clause.subject == opener - 2:
        return True  # "Guards, seize him"
    if words[clause.subject] != "you" or not opens_speech or syntax.lemmas[verb] in verbs.STATIVE:
        return False
    ordered = above is not None and syntax.lemmas[above.word] in verbs.ORDERING and above.word > verb
    if clause.auxiliaries:
        return clause.is_inverted and ending[1] != "?"  # "Don't you touch it"
    return (ending[1] == "!" or ordered) and syntax.lemmas[verb] not in verbs.MAY_REPORT and words[verb] != "see"


def _by_place(syntax: Syntax, clause: Clause) -> str:
    """What the link and the clause above make of a clause; "" if nothing."""
    above, link = clause.above, clause.link
    if link in cues.CONDITIONS:
        asked = link in ("if", "whether") and above is not None and syntax.lemmas[above.word] in verbs.ASKING
        return QUESTION if asked and clause.word > clause.governor else POSSIBLE
    own = clause.first or clause
    if (own is clause or clause.subject is None) and _is_inverted_condition(syntax, own):
        return POSSIBLE
    if link == "whenever":
        return GENERAL
    if above is None or (not clause.tense and clause.subject is None):
        return ""
    if clause.relation in ("ccomp", "acl", "csubj") and link not in cues.TIME_LINKS:
        governor = syntax.lemmas[clause.governor]
        if clause.word < clause.governor and governor not in ("allege", "claim", "suppose", "seem"):
            return ""  # '"I lost it," he thought'
        if governor in verbs.UNCERTAIN and syntax.word_at(clause.governor - 1) != "no":
            return POSSIBLE
        doubted = above.mood in (POSSIBLE, QUESTION) or bool(above.denial)
        between = syntax.words[max(above.word, clause.word - _NEAR) : clause.word]
        doubted &= clause.governor == above.word and _BOUNDARIES.isdisjoint(between)
        return POSSIBLE if doubted and governor not in verbs.FACTIVE else ""
    is_ahead = clause.tense == PRESENT or (above.mood == POSSIBLE and _is_would(syntax, above))
    if (link in cues.TIME_LINKS or link == "so that") and above.mood in _UNREAL and is_ahead:
        return POSSIBLE
    is_habit = above.mood == GENERAL and clause.relation == "advcl" and not clause.perfect
    return GENERAL if is_habit else ""


def _is_inverted_condition(syntax: Syntax, clause: Clause) -> bool:
    """True of "had he seen it", unlike "never had he seen it"."""
    if not clause.is_inverted or syntax.words[opener := clause.auxiliaries[0]] not in cues.CONDITIONAL_AUXILIARIES:
        return False
    opens = opener == 0 or syntax.upos[opener - 1] in ("PUNCT", "CCONJ")
    return syntax.word_at(opener - 1) != "nor" and (opens or (clause.relation == "advcl" and not clause.adverbs))


def _is_would(syntax: Syntax, clause: Clause) -> bool:
    return len(clause.auxiliaries) == 1 and syntax.lemmas[clause.auxiliaries[0]] == "would"


def _by_adverbs(syntax: Syntax, clause: Clause) -> str:
    words = syntax.words
    for adverb in clause.adverbs:
        word, before = words[adverb], syntax.word_at(adverb - 1)
        if word in cues.UNCERTAIN_ADVERBS:
            return POSSIBLE
        if word in cues.HABIT_ADVERBS or (before in ("each", "every") and word in cues.PERIODS):
            return GENERAL
        if clause.tense == PRESENT and not clause.perfect and (word in cues.FUTURE_TIMES or before == "next"):
            return POSSIBLE
    return ""


def _without_tense(syntax: Syntax, clause: Clause, above: Clause) -> str:
    """An infinitive is a purpose or a plan. An -ing form is mostly as real as the clause above."""
    link, governor = clause.link, syntax.lemmas[clause.governor]
    if link == "to" and syntax.xpos[clause.word] != "VBG":
        came_of_it = syntax.word_at(clause.word - 2) == "only" and clause.relation == "advcl"  # "only to fall"
        return above.mood if came_of_it else POSSIBLE
    if link in cues.FACT_LINKS and syntax.upos[clause.governor] == "NOUN" and link == "for":
        return above.mood if syntax.deprels[clause.governor] == "obj" else POSSIBLE
    if link in cues.FACT_LINKS or clause.perfect or governor in verbs.ESTABLISHING:
        return ACTUAL if above.mood in (ACTUAL, QUESTION) or above.tense == MODAL else above.mood
    if link not in cues.REAL_GERUND_LINKS or (link and clause.relation == "acl"):
        return POSSIBLE
    if link in ("on", "upon", "in", "with") and syntax.lemmas[above.word] in verbs.INTENDING:
        return POSSIBLE
    if clause.relation == "acl" and syntax.xpos[clause.word] != "VBG":
        return ACTUAL if above.mood == ACTUAL else GENERAL
    if syntax.xpos[clause.word] == "VB" and not link:
        return POSSIBLE
    if above.mood == COMMAND:
        return POSSIBLE
    is_subject = clause.relation in ("csubj", "nsubj") and above.tense != PAST
    if is_subject or (above.mood == ACTUAL and link and _is_lasting(syntax, above)):
        return GENERAL
    return above.mood
