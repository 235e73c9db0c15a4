"""Who speaks each quote and who listens: the referents of "I" and "you"."""

from bisect import bisect_left
from dataclasses import dataclass

from dcse_dist.parsing.coreference.actors import Actor
from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.coreference.quotes import Quote
from dcse_dist.parsing.english.lexicon import ANIMATE, PERSON

_SAME_TALK = 60  # words of narration between two quotes, at most, for one to answer the other
_TURNS_SEARCHED = 6
_NEXT_WORDS = 5


@dataclass(slots=True)
class Saying:
    """A verb of speech in the narration."""

    position: int
    sentence_end: int
    paragraph: int
    speaker: Mention
    told: Mention | None


def tag_quotes(quotes: list[Quote], sayings: list[Saying], doers: list[tuple[Mention, int]]) -> None:
    """Give each quote its "said the king". `doers` are the narration's subjects, with their paragraphs."""
    saying_positions = [saying.position for saying in sayings]
    doer_positions = [doer.position for doer, _ in doers]
    for number, quote in enumerate(quotes):
        next_start = quotes[number + 1].start if number + 1 < len(quotes) else quote.end + _SAME_TALK
        last_end = quote.previous.end if quote.previous else -1
        at = bisect_left(saying_positions, quote.end)
        after = sayings[at] if at < len(sayings) else None
        before = sayings[at - 1] if at else None
        saying = None
        if (
            after
            and after.paragraph == quote.paragraph
            and not quote.ends_sentence
            and after.position < next_start
            and min(after.position, after.speaker.position) - quote.end <= 4
        ):
            saying = after
        elif before and before.position > last_end and quote.start <= before.sentence_end + 1:
            is_introduction = quote.start - before.position < 6 and before.speaker.position < before.position
            used = quote.previous and quote.previous.tag is before.speaker
            if before.paragraph == quote.paragraph or (is_introduction and not used):
                saying = before
        if saying:
            quote.tag, quote.told, quote.is_tagged = saying.speaker, saying.told, True
        elif not _goes_on(quote):
            quote.tag = _doer_beside(quote, next_start, doers, bisect_left(doer_positions, quote.start))


def _doer_beside(quote: Quote, next_start: int, doers: list[tuple[Mention, int]], at: int) -> Mention | None:
    """Who acts just before the quote in its paragraph, or just after one that opens it: "No." Tom turned away."""
    if quote.opens_paragraph:
        doer, paragraph = doers[at] if at < len(doers) else (None, -1)
        is_next = doer and doer.position < min(next_start, quote.end + _NEXT_WORDS)
        return doer if is_next and paragraph == quote.paragraph else None
    doer, paragraph = doers[at - 1] if at else (None, -1)
    is_since = doer and doer.position > (quote.previous.end if quote.previous else -1)
    return doer if is_since and paragraph == quote.paragraph else None


def find_speaker(quote: Quote, protagonist: Actor | None) -> Actor | None:
    """Call in the order of the quotes, each once its tag has an actor. `protagonist` is who is talked of most."""
    actor = quote.tag.actor if quote.tag else None
    if actor and (quote.is_tagged or (actor.kind in ANIMATE and not _is_addressed(actor, quote))):
        return actor
    previous = quote.previous
    if previous and _goes_on(quote):
        return previous.speaker
    guesses = [protagonist]
    if previous and quote.start - previous.end <= _SAME_TALK:
        guesses = [_told(previous), _earlier_partner(previous), previous.bystander]
        if quote.start - previous.end > 1 or quote.paragraph != previous.paragraph:  # quotes that touch are two turns
            guesses.append(previous.speaker)
    return next((guess for guess in guesses if guess and not _is_addressed(guess, quote)), None)


def _is_addressed(actor: Actor, quote: Quote) -> bool:
    return quote.addressed is not None and quote.addressed.name == actor.name[: len(quote.addressed.name)]


def listener_so_far(quote: Quote) -> Actor | None:
    if quote.previous and _goes_on(quote) and quote.previous.speaker is quote.speaker:
        return _told(quote) or quote.previous.listener
    return _told(quote) or _earlier_partner(quote)


def find_listeners(quotes: list[Quote]) -> list[Actor]:
    """Whom each quote addresses. It needs all speakers, as the listener is often who answers."""
    listeners: list[Actor] = []
    for number, quote in enumerate(quotes):
        listener = _told(quote)
        if listener is None and quote.previous and _goes_on(quote) and quote.previous.speaker is quote.speaker:
            listener = listeners[-1]
        listeners.append(
            listener
            or _earlier_partner(quote)
            or _later_partner(quote, quotes[number + 1 : number + _TURNS_SEARCHED])
            or quote.bystander
            or Actor(PERSON)
        )
    return listeners


def _goes_on(quote: Quote) -> bool:
    """Whether the quote is the rest of the turn before it."""
    previous = quote.previous
    if previous is None or quote.continues:
        return quote.continues
    # Two quotes that touch are two turns, whether or not paragraphs are known.
    return previous.paragraph == quote.paragraph and 1 < quote.start - previous.end < _SAME_TALK


def _told(quote: Quote) -> Actor | None:
    for mention in (quote.told, quote.addressed):
        if mention and mention.actor and mention.actor is not quote.speaker:
            return mention.actor
    return None


def _earlier_partner(quote: Quote) -> Actor | None:
    turn = quote
    for _ in range(_TURNS_SEARCHED):
        if turn.previous is None or turn.start - turn.previous.end > _SAME_TALK:
            break
        turn = turn.previous
        if turn.speaker is not quote.speaker:
            return turn.speaker
    return None


def _later_partner(quote: Quote, following: list[Quote]) -> Actor | None:
    end = quote.end
    for turn in following:
        if turn.start - end > _SAME_TALK:
            break
        if turn.speaker is not quote.speaker:
            return turn.speaker
        end = turn.end
    return None
