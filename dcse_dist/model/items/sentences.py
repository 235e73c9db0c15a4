"""A sentence: its dependency tree, as the event at its main verb."""

from collections.abc import Sequence

from dcse_dist.corpus.cleaning import clean_paragraph
from dcse_dist.corpus.document import Document, Rejected
from dcse_dist.corpus.limits import BadRecord
from dcse_dist.errors import DcseError
from dcse_dist.events.columns import event_columns
from dcse_dist.events.english.stopwords import STOP_WORDS
from dcse_dist.events.pairing import ready_made_pair
from dcse_dist.model.items.kind import Kind, Reading, Sides, Trees
from dcse_dist.parsing.english.detection import is_english
from dcse_dist.parsing.isolation import parse_documents
from dcse_dist.parsing.models import model_identity


def _clean(sentence: str) -> str:
    if not (cleaned := clean_paragraph(sentence)):
        raise BadRecord("the sentence is empty")
    return cleaned


def _trees(reading: Reading | None, pairs: Sequence[Sides]) -> Trees:
    assert reading is not None
    if model_identity(reading.parser) != reading.parser_model:
        raise DcseError("a worker has another parser model than this machine. Run `dcse fetch model` there.")
    documents = [Document("pair", "", "\n\n".join(sides), is_pair=True) for sides in pairs]
    found, problems = [], {}
    for sides, sentences in zip(pairs, parse_documents(documents, reading.parser), strict=True):
        if isinstance(sentences, Rejected):
            problems[sides] = sentences.reason
        elif not all(is_english(side.split()) for side in sides):
            problems[sides] = "a sentence is not English, and the parser knows no other language"
        elif pair := ready_made_pair(sentences, reading.events):
            found.append((pair, sentences))
        else:
            problems[sides] = "a sentence has no word"
    return event_columns(found), problems


KIND = Kind(
    "a sentence", lambda item: isinstance(item, str), _clean, _trees, lambda _: (), is_text=True, stop_words=STOP_WORDS
)
