"""What follows an event or a story, or leads to it: what the counts say, and then what the model expects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.results.answers import ATTESTED, BACKGROUND, FEWEST_DOCUMENTS, OBSERVED, WEAK, Answers, meanings_of
from dcse_dist.results.evidence.passages import EXAMPLES
from dcse_dist.results.models import Models
from dcse_dist.results.observed import distinct, is_news
from dcse_dist.results.question import Asked
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import RULES

MOST_EVENTS = 8
_ENOUGH = 0.3  # where counts fill this share of the list, the model is not asked to fill the rest
ANSWERS = pa.schema(
    [
        ("kind", pa.string()),
        *map(RULES.field, ("x_event", "y_event", "rule_id", "n_documents", "n_pairs", "strength")),
        ("whole_score", pa.float64()),
        *dict.fromkeys(("x_text", "y_text", "x_status", "y_status"), pa.string()).items(),
        *map(RULES.field, ("support", "n_reversed", "lift", "q_value", "wait")),
        *{"rule_kind": pa.string(), "score": pa.float64(), "is_ordered": pa.bool_()}.items(),
        *dict.fromkeys(("x_phrase", "y_phrase"), pa.string()).items(),
        *dict.fromkeys(("count", "n_cases", "n_foreseen", "n_happened"), pa.int64()).items(),
        *dict.fromkeys(("share", "share_low", "share_high", "expected", "lift_low", "lift_high"), pa.float64()).items(),
        EXAMPLES,
    ]
)


@dataclass(frozen=True)
class Reply:
    story: list[Asked]
    answers: pa.Table
    actors: list[str]  # whom `actor` was taken for
    occurrences: list[dict[str, Any]]  # see `Answers.summary`
    nearest: list[dict[str, str]]  # that occur, if the event does not
    notes: list[str]  # what a reader needs to know of the answers, or why there are none


def query(
    folder: Folder,
    vectors: str | None,
    texts: Sequence[str],
    *,
    preceding: bool,
    top: int,
    min_documents: int | None,
    examples: int,
    where: Mapping[str, Sequence[str]],
    actor: str | None,
    log: Callable[[str], None],
) -> Reply:
    if not 0 < len(texts) <= MOST_EVENTS:
        raise InputError(f"give 1 to {MOST_EVENTS} events, in the order in which they happened")
    models = Models(folder, vectors, log)
    selection, story = Selection.read(folder, where, actor), [models.asked(text) for text in texts]
    told = story[::-1] if preceding else story  # the nearest event comes last
    if told[-1].is_of_log:  # its model knows only what directly follows
        story = told = told[-1:]
    answers, event = Answers(folder, story, selection, models.ranking, min_documents), told[-1]
    meanings = [one.meaning(one.written) for one in story]
    found = [answer for answer in answers.of([event], preceding, top)[0] if is_news(answer["meaning"], meanings)]
    occurrences, fewest = answers.summary(event), min_documents or FEWEST_DOCUMENTS
    notes, offered = [row["text"] for row in occurrences], []
    occurs = occurrences[-1]["n_cases"] if occurrences else any(answer["kind"] != WEAK for answer in found)
    own = [answer for answer in found if answer["kind"] in (ATTESTED, BACKGROUND, OBSERVED)]
    if len(story) > 1 or len(own) < _ENOUGH * top:
        from dcse_dist.results import predicted  # it loads the compiled code, which counts do not need

        trees = (
            predicted.candidates(folder, models.own, "x" if preceding else "y", fewest) if models.is_fitted else None
        )
        if not occurs:
            known = answers.observations.counted.labels if answers.observations else trees
            offered = predicted.nearest(models.own, known, event)
        if trees is not None and not selection:  # the model knows only the whole corpus
            rules = [
                [rule for rule in answers.rules(one, preceding) if rule["kind"] != WEAK and rule["is_ordered"]]
                for one in told
            ]
            found, rules = ([], rules) if len(story) > 1 else (found, [])
            guesses = predicted.predicted(models.own, trees, told, preceding, rules)
            found += islice(distinct(guesses, meanings_of(found)), top - len(found))
    if not occurs and not occurrences:
        notes.append(f"No rule holds that event in {fewest} or more documents, and this folder has no events to count.")
    elif occurs and not own and occurrences and len(story) == 1:
        side, option = ("before", "without") if preceding else ("afterwards", "with")
        often = f" in {fewest} or more documents (--min-documents)" * bool(min_documents)
        notes.append(f"Nothing telling is said of them {side}{often}. Try the question {option} --preceding.")
    notes += answers.departures(event, preceding)
    if offered:
        notes.append(f"The nearest events that do occur: {', '.join(one['phrase'] for one in offered)}.")
    elif not occurs and not found:
        notes.append("The model cannot help either: it has no vector for the verb, or too few rules.")
    table = pa.Table.from_pylist(answers.with_passages(found, examples), ANSWERS)
    return Reply(story, table, selection.actors, occurrences, offered, notes)
