"""Read a document once: its mentions, its quotes, and the order in which to resolve them."""

from collections import Counter, defaultdict

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference.mentions import Mention, children_of, find_mentions
from dcse_dist.parsing.coreference.quotes import Quote, find_quotes
from dcse_dist.parsing.coreference.speakers import Saying, tag_quotes
from dcse_dist.parsing.coreference.syntax import connect, subject_of
from dcse_dist.parsing.english import reference
from dcse_dist.parsing.english.lexicon import AGENT, ANIMAL, ANIMATE, HUMAN, PEOPLE, PERSON, THING
from dcse_dist.parsing.english.reference import HE, IT, SHE, SPEECH_VERBS

_LONGEST_ADDRESS = 5  # words before the head, as in "my dear old Mr. Vale"


def read_discourse(sentences: list[Sentence]) -> tuple[list[Mention], list[Quote]]:
    """The document's mentions and quotes, both in the order of the text."""
    quotes = find_quotes(sentences)
    quote_at: list[Quote | None] = [None] * (sum(len(sentence.words) for sentence in sentences) + 1)
    for quote in quotes:
        quote_at[quote.start : quote.end] = [quote] * (quote.end - quote.start)

    mentions: list[Mention] = []
    sayings: list[Saying] = []
    doers: list[tuple[Mention, int]] = []
    start = 0
    for index, sentence in enumerate(sentences):
        children = children_of(sentence)
        found = find_mentions(sentence, children, index, start)
        subjects = connect(sentence, children, found)
        if quotes:
            narrated = []
            for mention in found:
                if within := quote_at[mention.position]:
                    mention.quote = within
                    if mention.name and not within.addressed and _is_address(sentence, mention):
                        within.addressed = mention
                elif not mention.members:
                    narrated.append(mention)
                    if mention.role == "subject" and not mention.depth:
                        doers.append((mention, sentence.paragraph))
            if narrated and not SPEECH_VERBS.isdisjoint(sentence.lemmas):
                for verb, lemma in enumerate(sentence.lemmas):
                    if lemma in SPEECH_VERBS and sentence.upos[verb] == "VERB" and not quote_at[start + verb]:
                        sayings += _saying(sentence, start, verb, subjects, narrated)
        mentions += found
        start += len(sentence.words)

    tag_quotes(quotes, sayings, doers)
    for quote in reversed(quotes):
        if quote.tag and quote.is_tagged:
            quote.tag.speaks = quote
    _personify(mentions)
    _count_votes(mentions)
    return mentions, quotes


def in_order_of_resolution(mentions: list[Mention], quotes: list[Quote]) -> list[Mention | Quote]:
    """The order of the text, except that nothing comes before what it hinges on.

    A quote and its mentions wait for the "said he" after them, "his" for the subject of "In his youth, the
    king", a coordination for its members, and a mention for the one it is the same as.
    """
    turns: dict[Mention | Quote, float] = {}
    turn: float = 0
    for quote in quotes:
        turn = turns[quote] = max(turn + 1e-3, quote.start, quote.tag.position + 0.3 if quote.tag else 0)
    for mention in mentions:
        turn = mention.position
        if mention.pronoun:
            subject = mention.subject
            if mention.role == "possessor" and subject and subject.quote is mention.quote:
                turn = max(turn, subject.position + 0.1)
        elif mention.members:
            turn = max(turns[member] for member in mention.members) + 0.01
        if mention.same_as:
            turn = max(turn, mention.same_as.position + 0.1)
        if mention.quote and turn < turns[mention.quote] + 1e-4:
            turn = turns[mention.quote] + 1e-4 + (turn - mention.quote.start) * 1e-7
        turns[mention] = turn
    return sorted(turns, key=turns.__getitem__)


def _is_address(sentence: Sentence, mention: Mention) -> bool:
    """Whether a name stands apart between marks, as in "Come here, Tom!"."""
    if mention.kind not in ANIMATE or mention.is_conjunct or mention.article or mention.preposition:
        return False
    if mention.same_as or mention.role == "possessor" or mention.hint not in (None, *HUMAN):
        return False
    upos, first, after = sentence.upos, mention.word, mention.word + 1
    while first and upos[first - 1] in ("PROPN", "ADJ") and mention.word - first < _LONGEST_ADDRESS:
        first -= 1
    while after < len(upos) and upos[after] == "PROPN":
        after += 1
    return (first == 0 or upos[first - 1] in ("PUNCT", "INTJ")) and (after == len(upos) or upos[after] == "PUNCT")


def _saying(
    sentence: Sentence, start: int, verb: int, subjects: dict[int, Mention], narrated: list[Mention]
) -> list[Saying]:
    speaker = subject_of(sentence, subjects, verb)
    if speaker is None or speaker.quote:
        # Parsers often take the king of "said the king" for an object.
        following = (m for m in narrated if 0 < m.word - verb < 7 and m.role != "possessor")
        speaker = next((mention for mention in following if not mention.preposition), None)
    if speaker is None:
        return []
    listeners = (
        mention
        for mention in narrated
        if mention.governor == verb
        and mention is not speaker
        and (mention.kind in ANIMATE or mention.kind is PEOPLE)
        and (mention.role == "object" or mention.preposition == reference.ADDRESSING)
    )
    end = start + len(sentence.words)
    return [Saying(start + verb, end, sentence.paragraph, speaker, next(listeners, None))]


def _count_votes(mentions: list[Mention]) -> None:
    """Note which pronoun tends to follow each name or noun as subject, so that one slip fixes no gender."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    named = Counter(mention.name[-1] for mention in mentions if mention.name and mention.role == "subject")
    main_subject = None
    for mention in mentions:
        if mention.role != "subject" and mention.role != "possessor":
            continue
        is_main_subject = mention.role == "subject" and not mention.depth and mention.quote is None
        if mention.pronoun in (HE, SHE, IT):
            subject = main_subject if is_main_subject and mention.pronoun != IT else mention.subject
            if subject and not subject.pronoun and not subject.members and subject.quote is mention.quote:
                votes[subject.name[-1] if subject.name else subject.noun][mention.pronoun] += 1
        if is_main_subject and not mention.members:
            main_subject = mention
    for mention in mentions:
        if (key := mention.name[-1] if mention.name else mention.noun) in votes:
            mention.votes = votes[key]
        if mention.name and named[key] >= 3:
            mention.is_often_named = True


def _personify(mentions: list[Mention]) -> None:
    """A thing that speaks anywhere in the document, or often thinks or walks, can be "he" or "she"."""
    signs = Counter[str]()
    for mention in mentions:
        if (mention.speaks or mention.is_sentient) and mention.kind in (THING, AGENT):
            is_plain = mention.article == reference.DEFINITE and mention.noun not in reference.PRO_FORMS
            signs[mention.noun] += is_plain * (2 if mention.speaks or mention.kind is AGENT else 1)
    if nouns := {noun for noun, count in signs.items() if count >= 2}:
        for mention in mentions:
            if mention.noun in nouns and mention.kind in (THING, AGENT):
                mention.kind = ANIMAL if mention.kind is THING else PERSON
