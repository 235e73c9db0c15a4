from collections import defaultdict

import pytest

from dcse_dist.corpus.document import Document
from dcse_dist.events.actors import describe_actors
from dcse_dist.parsing.child import load_parser
from dcse_dist.parsing.coreference.cast import Cast, characters_of
from dcse_dist.parsing.english.transcripts import take_labels
from dcse_dist.parsing.models import ParserOptions
from tests.events.trees import events_of

INTERVIEW = """{q} What happened after the flood?

{mary} I sold the farm. My sister came. She helped me.

I moved to Leeds.

{q} Did you stay?

{tom} I joined the navy. I never returned.

{mary} Yes. I opened a bakery that April."""


@pytest.fixture(scope="module")
def parse():
    parser = load_parser(ParserOptions())
    return lambda text: parser([Document("d", "", text)])[0]


def deeds(sentences):
    events, found = [event for event in events_of(sentences) if event.slot == "subject"], defaultdict(list)
    actors = describe_actors(sentences, {event.actor for event in events})
    for event in events:
        found[event.actor].append("not " * event.negated + event.verb)
    return sorted((actors[number].name, verbs) for number, verbs in found.items())


@pytest.mark.parametrize(
    ("q", "mary", "tom", "names"),
    [
        ("INTERVIEWER:", "MARY:", "TOM:", ("Mary", "Tom")),
        ("Q:", "Mary Smith:", "Dr. Okafor:", ("Mary Smith", "Dr. Okafor")),
        ("SPEAKER 1:", "SPEAKER 2:", "SPEAKER 3:", ("Speaker 2", "Speaker 3")),
        ("[00:01:02] JB:", "Zelenka (00:12):", "MR. VALE:\n\n", ("Zelenka", "Mr. Vale")),
    ],
)
def test_i_is_the_speaker_across_turns(parse, q, mary, tom, names):
    sentences = parse(INTERVIEW.format(q=q, mary=mary, tom=tom))
    found = dict(deeds(sentences))
    assert (found[names[0]], found[names[1]]) == (["sell", "move", "open"], ["stay", "join", "not return"])
    assert found["sister"] == ["come", "help"]
    assert "I sold the farm." in [sentence.text for sentence in sentences]
    assert not any(event.quoted for event in events_of(sentences))


def test_speakers_stay_apart_across_the_sections_of_a_long_transcript(parse):
    cast, found = Cast(), []
    for first, second in (("Q:", "MARY:"), ("MARY:", "Q:")):
        sentences = parse(f"{first} I left.\n\n{second} I stayed.")
        numbers = cast.numbers(characters_of(sentences), 2)
        found.append([numbers[sentence.entities[0]] for sentence in sentences])
    assert found == [[0, 0, 1, 1], [1, 1, 0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "Mary: the name of a queen.\n\nShe ruled for five years.",
        "Note: you must sign.\n\nWarning: you may fall.\n\nNote: I told you.",
        "Cause: the brake failed.\n\nOutcome: the driver was hurt.",
        'Said Tom: "I won."\n\nSaid Tom: "I lost."',
        "He had one wish: I should go.\n\nShe had another: I should stay.",
        "Tom: I won.\n\nMary: I lost.\n\n" + "The story went on.\n\n" * 40,
    ],
)
def test_prose_with_a_colon_is_untouched(text):
    assert take_labels(text) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        "The farmer parked the tractor on a slope. He stepped off and opened the gate. He did not set the brake.",
        "Mr. Brown didn't call OSHA. He flew to Leeds, where Mary met him.\n\n“I'll wait,” she said.",
    ],
)
def test_capitals_throughout_give_the_trees_of_the_plain_text(parse, text):
    assert parse(text.upper()) == parse(text)


def test_a_heading_in_capitals_stays(parse):
    assert parse("THE FOX\n\nA fox ran into the garden and ate one of the hens.")[0].words == ["THE", "FOX"]
