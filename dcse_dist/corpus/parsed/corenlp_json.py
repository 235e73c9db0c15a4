"""A document in the JSON that Stanford CoreNLP writes."""

from typing import Any

from dcse_dist.corpus.dates import iso_date
from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.corpus.limits import BadRecord
from dcse_dist.corpus.records import Row
from dcse_dist.corpus.trees import MarkedSpan, Token, add_arcs, build_document, build_sentence


def is_corenlp(record: Row) -> bool:
    sentences = record.fields.get("sentences")
    if not isinstance(sentences, list):
        return False
    if not sentences:
        return record.fields.keys() <= {"sentences", "docId", "docDate", "corefs"}
    tokens = sentences[0].get("tokens") if isinstance(sentences[0], dict) else None
    return isinstance(tokens, list) and all(isinstance(token, dict) and "word" in token for token in tokens)


def corenlp_document(record: Row) -> Document:
    fields = record.fields
    try:
        sentences: list[Sentence] = []
        paragraph = 0
        for sentence in fields["sentences"]:
            sentences.append(_sentence(sentence, paragraph))
            paragraph += sentence["tokens"][-1].get("after", "").count("\n") > 1
        mentions = None
        if "corefs" in fields:
            mentions = [_mention(chain, item) for chain, items in fields["corefs"].items() for item in items]
    except KeyError as error:
        raise BadRecord(f"CoreNLP JSON lacks the key {error}") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise BadRecord(f"CoreNLP JSON has a value of the wrong type ({error})") from None
    document = build_document(str(fields.get("docId") or ""), record.location, sentences, mentions)
    document.date = iso_date(fields.get("docDate"))
    return document


def _sentence(sentence: dict[str, Any], paragraph: int) -> Sentence:
    arcs = sentence.get("basicDependencies", sentence.get("basic-dependencies"))
    if arcs is None:
        raise BadRecord("a sentence has no basic dependencies; run CoreNLP with parse or depparse")
    tokens = [_token(token) for token in sentence["tokens"]]
    add_arcs(tokens, ((int(arc["governor"]), int(arc["dependent"]), str(arc["dep"])) for arc in arcs))
    return build_sentence(tokens, paragraph)


def _token(token: dict[str, Any]) -> Token:
    result = Token(str(token["word"]), str(token.get("lemma") or ""), xpos=str(token.get("pos") or ""))
    result.space = token.get("after") != ""
    if "characterOffsetBegin" in token:
        result.offsets = int(token["characterOffsetBegin"]), int(token["characterOffsetEnd"])
    return result


def _mention(chain: str, mention: dict[str, Any]) -> MarkedSpan:
    sentence, start, end = (int(mention[key]) - 1 for key in ("sentNum", "startIndex", "endIndex"))
    head = int(mention["headIndex"]) - 1 if "headIndex" in mention else None
    return MarkedSpan(chain, sentence, start, end, head)
