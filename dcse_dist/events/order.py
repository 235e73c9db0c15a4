"""The order in which events happened, as far as the text tells it."""

from collections.abc import Mapping
from typing import NamedTuple

from dcse_dist.events.arguments import is_someone
from dcse_dist.events.clauses import ACTUAL, GENERAL, PAST, PRESENT, Clause
from dcse_dist.events.english import cues, event_nouns
from dcse_dist.events.english.verbs import INTENDING, INTRODUCING, RETURNING
from dcse_dist.events.nouns import NounEvent
from dcse_dist.events.polarity import is_just_then, until_phrase
from dcse_dist.events.syntax import Syntax

TEXT = "text"
LATELY, NOW = 9998, 9999  # dates in news, later than any year: "in March", "on Monday"
_DATING = cues.MONTHS | cues.WEEKDAYS | cues.PERIODS | {"ago"}
_DEEPEST = 4  # clauses moved within moved clauses


class Timing(NamedTuple):
    """A clause's place in the time of its sentence."""

    key: tuple[float, ...]  # sorts the sentence's clauses
    cue: str = TEXT
    host: int = -1  # the word of the clause that the cue ties it to; -1 if it looks back over all that was told
    earlier: bool = False  # than its host
    recalls: bool = False  # it looks back, even beyond its sentence
    follows: int = -1  # the word of the clause that it goes on from, by "and" or "where"
    then: bool = False  # it has "then" or "later"


def timings(syntax: Syntax, clauses: Mapping[int, Clause], in_present: bool) -> dict[int, Timing]:
    found: dict[int, Timing] = {}
    last = {clause.first.word: word for word, clause in clauses.items() if clause.first is not None}
    for word, clause in clauses.items():
        first, above = clause.first, clause.above
        joined = first is not None and clause.link == first.link and clause.perfect == first.perfect
        if joined and first is not None and (found[first.word].cue != TEXT or not clause.adverbs):
            timing = found[first.word]
            found[word] = Timing((*timing.key[:-1], word), *timing[1:5], _follows(syntax, clause))
            continue
        cue, earlier = _cue(syntax, clause, in_present) if syntax.english else _cue_by_features(syntax, clause)
        base = found[above.word].key[:-1] if above is not None else ()
        is_main = above is None or (clause.relation in ("parataxis", "ccomp") and word < above.word)
        if cue == TEXT and above is not None and not clause.tense:
            found[word] = Timing((*base, word), *found[above.word][1:5])  # "had begun to weep", "after trying"
        elif cue == TEXT:
            recalls = above is not None and found[above.word].recalls
            then = not cues.THEN.isdisjoint(map(syntax.words.__getitem__, clause.adverbs))
            found[word] = Timing((*base, word), TEXT, -1, False, recalls, _follows(syntax, clause), then)
        elif cue in ("perfect", "earlier") and not (base and clause.link):
            found[word] = Timing((-1, word), cue, -1, True, is_main)
        elif above is None:
            found[word] = Timing((word,), cue, -1, earlier)
        else:
            host = above.word
            if len(base) < _DEEPEST and earlier == (word > host):
                base = (*base, host - 0.5 if earlier else last.get(host, host) + 0.5)
            found[word] = Timing((*base, word), cue, host, earlier, found[host].recalls)
    return found


def _follows(syntax: Syntax, clause: Clause) -> int:
    """Deeds joined by "and" come in the order in which they are told, and so does "took him home, where he died"."""
    if clause.first is not None:
        link = syntax.child(clause.word, "cc")
        return clause.first.word if syntax.english and (link is None or syntax.words[link] == "and") else -1
    goes_on = clause.relation == "acl:relcl" and any(syntax.words[adverb] == "where" for adverb in clause.adverbs)
    return clause.above.word if goes_on and clause.above is not None else -1


def noun_timing(noun: NounEvent, times: Mapping[int, Timing]) -> Timing:
    """By its preposition: "after his arrest", "until her death"."""
    if noun.host is None or noun.host.word not in times or noun.link not in event_nouns.TIME_LINKS:
        return Timing((noun.word,))
    host, earlier = times[noun.host.word], noun.link in event_nouns.EARLIER_LINKS
    key = (*host.key[:-1], noun.host.word + (-0.5 if earlier else 0.5), noun.word)
    return Timing(key, "after" if earlier else "before", noun.host.word, earlier, host.recalls)


def date_of(syntax: Syntax, word: int, is_news: bool) -> int:
    """The year that a clause or a noun names, or in news `LATELY` or `NOW`; else 0."""
    for child in syntax.children[word]:
        may_date = syntax.words[child] in _DATING or syntax.upos[child] == "NUM"
        if not may_date or not syntax.deprels[child].startswith(("obl", "nmod", "advmod")):
            continue
        said = [syntax.words[part] for part in (*syntax.children[child], child)]
        if said[0] in ("by", "for", "from", "of", "since", "than", "to", "until", "with"):
            continue
        year = next((int(part) for part in said if len(part) == 4 and part.isdecimal() and part[0] in "12"), 0)
        if year and (said[-1].isdecimal() or said[-1] in cues.MONTHS):
            return year
        if is_news and (said[-1] in cues.MONTHS or said[-1] == "ago" or "last" in said[-2:-1]):
            return LATELY
        if is_news and said[-1] in cues.WEEKDAYS:
            return NOW
    return 0


def _cue_by_features(syntax: Syntax, clause: Clause) -> tuple[str, bool]:
    return ("perfect", True) if syntax.has_feature(clause.word, "Tense=Pqp") else (TEXT, False)


def _cue(syntax: Syntax, clause: Clause, in_present: bool) -> tuple[str, bool]:
    """What places the clause in time, and whether it is the earlier one."""
    link, above, words = clause.link, clause.above, syntax.words
    adverbs = [words[adverb] for adverb in clause.adverbs]
    is_pluperfect = clause.perfect and clause.tense == PAST
    if in_present:  # then "has left" looks back, and so does "learns that he left"
        is_past = clause.tense == PAST and above is not None and above.tense == PRESENT
        is_pluperfect = is_past or (clause.perfect and bool(clause.tense))
    is_pluperfect &= clause.mood in (ACTUAL, GENERAL)
    if above is not None and link and clause.relation != "xcomp" and (found := _by_link(syntax, clause, above)):
        return found
    if not cues.ONWARD_ADVERBS.isdisjoint(adverbs):
        return TEXT, False
    if is_pluperfect:
        if any(words[word] == "sooner" or words[word] in cues.JUST_THEN for word in clause.denying):
            return "no sooner", True
        return (TEXT, False) if _has_own_time(syntax, clause) else ("perfect", True)
    if clause.tense == PAST and _looks_back(syntax, clause):
        return "earlier", True
    if above is None:
        return TEXT, False
    if not clause.tense and clause.perfect and clause.relation != "xcomp":
        return "having", True
    if clause.relation == "acl:relcl" and clause.tense == PAST and _is_background(syntax, clause, above):
        return "relative", True
    if clause.relation == "acl" and not link and syntax.is_passive(clause.word):
        return "relative", True
    return TEXT, False


def _by_link(syntax: Syntax, clause: Clause, above: Clause) -> tuple[str, bool] | None:
    link = clause.link
    if clause.relation == "ccomp" and link in ("if", "when", "to"):
        return None  # "asked if he had paid"
    if link == "when":
        # "He had left when she came" and "he was leaving when she came" go on; "he left when she came" goes back.
        under_way = above.perfect or syntax.xpos[above.word] == "VBG" or not syntax.is_verb(above.word)
        if clause.relation != "advcl" or clause.governor != above.word:
            return None
        if above.perfect and not clause.perfect and (clause.word < above.word or is_just_then(syntax, above)):
            return link, False
        comma = clause.word > above.word and "," in syntax.words[max(above.word, clause.word - 8) : clause.word]
        return None if (under_way and not clause.perfect) or comma else (link, True)
    if link in cues.EARLIER_LINKS:
        return ("if" if link in ("provided", "unless") else link), True
    if link in ("until", "till"):
        return "until", until_phrase(syntax, above) in above.denying
    if link in cues.LATER_LINKS:
        is_later = link not in ("to", "than") or (link == "to" and clause.relation == "advcl")
        return (link, False) if is_later else None
    if clause.tense:
        return ("because", True) if link == "for" and clause.tense == PAST and clause.mood == ACTUAL else None
    is_done = clause.mood == ACTUAL and syntax.lemmas[above.word] not in INTENDING
    return ("on" if link == "upon" else link, True) if is_done and link in cues.EARLIER_GERUND_LINKS else None


def _has_own_time(syntax: Syntax, clause: Clause) -> bool:
    """A past perfect with "when" or "by noon" is earlier than that time, and not than the story so far."""
    for child in syntax.children[clause.word]:
        if syntax.deprels[child] in ("advcl", "obl") and syntax.children[child]:
            opener = syntax.words[syntax.children[child][0]]
            if opener in ("when", "before") or (child < clause.word and opener in ("by", "in", "within", "after")):
                return True
    return False


def _looks_back(syntax: Syntax, clause: Clause) -> bool:
    """True with "two years ago", "the day before", "before that" and "but first"."""
    words = syntax.words
    for adverb in clause.adverbs:
        word, following = words[adverb], syntax.word_at(adverb + 1)
        if word in cues.EARLIER_ADVERBS and following not in ("than", "long") and syntax.word_at(adverb - 1) != "as":
            return True
        if word == "first" and syntax.word_at(adverb - 1) == "but":
            return True
        if (
            syntax.deprels[adverb] != "advmod"
            and following in ("before", "earlier")
            and syntax.heads[adverb + 1] == adverb
        ):
            return True
        if syntax.word_at(adverb - 1) == "previous" or (word in ("year", "month") and words[adverb - 1] == "last"):
            return True
    return words[:2] in (["before", "that"], ["before", "this"]) and syntax.heads[1] == clause.word


def _is_background(syntax: Syntax, clause: Clause, above: Clause) -> bool:
    """True of "arrested the man who stole it". "Gave it to the king, who thanked him" goes on with the story."""
    noun = clause.governor
    if clause.mood != ACTUAL or syntax.xpos[clause.word] == "VBG":
        return False
    own = clause.first or clause
    opening = syntax.words[max(noun + 1, own.word - 12) : own.word]
    determiner = syntax.child(noun, "det")
    is_new = determiner is not None and syntax.words[determiner] in cues.INDEFINITE
    if noun < above.word:
        return not (is_new and syntax.lemmas[above.word] in INTRODUCING)
    if "," in opening:
        return False
    if "where" in opening or (own.subject is not None and "which" in opening and syntax.words[own.subject] != "which"):
        is_goal = "where" in opening and syntax.word_at(above.word + 1) != "back" and own.subject is not None
        return syntax.lemmas[above.word] in RETURNING or not (is_goal or is_new or "point" in opening)
    if is_new and syntax.lemmas[above.word] in INTRODUCING:
        return False
    # What is thrown, or fallen on, does something next, and so does one to whom something is handed.
    acts = own.subject is not None and syntax.words[own.subject] in ("that", "which", "who") and not own.auxiliaries
    is_handed = syntax.deprels[noun] == "obl" and syntax.word_at(syntax.children[noun][0]) == "to"
    return not (acts and (is_new or "which" in opening) and (is_handed or not is_someone(syntax.sentence, noun)))
