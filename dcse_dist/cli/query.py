"""dcse query."""

import json
from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby

from dcse_dist import checks
from dcse_dist.cli.terminal import printable, quotation, quoted_passages
from dcse_dist.mining.rules import DOUBTFUL_Q, EITHER_ORDER, RESTATEMENT
from dcse_dist.results.evidence.examples import caveat
from dcse_dist.results.query import ATTESTED, BROADER, PREDICTED, Answer, Reply, query
from dcse_dist.results.reading import documents_of
from dcse_dist.results.selection import conditions
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder

_HEADINGS = {
    ATTESTED: "Attested, with the number of documents",
    BROADER: "Attested only for a part of that event, with the number of documents",
    PREDICTED: "Predicted by the kernel from similar events, with the score; no rule supports these",
}
_NOTED = (EITHER_ORDER, RESTATEMENT)


def main(arguments: Namespace) -> None:
    reply = query(
        Folder.at(arguments.run),
        arguments.vectors,
        arguments.events,
        preceding=arguments.preceding,
        top=checks.count("top", arguments.top),
        min_documents=checks.count("min-documents", arguments.min_documents),
        examples=checks.count("examples", arguments.examples, 0),
        where=conditions(arguments.where),
        actor=arguments.actor,
        log=Progress().log,
    )
    if arguments.json:
        content = {"event": reply.events[-1], "events": reply.events, "preceding": arguments.preceding}
        print(json.dumps(content | {"answers": reply.answers.to_pylist()}, indent=2))
    else:
        print("\n".join(_lines(reply, arguments)))


def _lines(reply: Reply, arguments: Namespace) -> Iterator[str]:
    yield f"What {'leads to' if arguments.preceding else 'follows'}: {printable(', '.join(reply.events))}"
    answers, narrowed = reply.answers.to_pylist(), arguments.where or arguments.actor
    if all(answer["kind"] == PREDICTED for answer in answers):
        place = " of that selection" if narrowed else ""
        yield f"No rule holds that event in {arguments.min_documents} or more documents{place} (--min-documents)."
    if not answers and not narrowed:
        yield "The kernel has no answer either: the run has too few rules, or the words have no vectors."
    if len(reply.events) > 1:
        yield from ["\nLikeliest first, with the model's score"] * bool(answers)
        for answer in answers:
            event = printable(answer["x_event" if arguments.preceding else "y_event"])
            backing = f"  ({_rule(answer)}, in {documents_of(answer):,} documents)" if answer["rule_id"] else ""
            yield f"  {answer['score']:>6.3g}  {event}{backing}"
            yield from quoted_passages(answer["examples"])
        return
    for kind, group in groupby(answers, lambda answer: answer["kind"]):
        yield f"\n{_HEADINGS[kind]}"
        for answer in group:
            figure = f"{answer['score']:.3g}" if kind == PREDICTED else f"{documents_of(answer):,}"
            note = f"  ({answer['rule_kind']})" * (answer["strength"] != 0 and answer["rule_kind"] in _NOTED)
            yield f"  {figure:>6}  {_rule(answer)}{note}{'  (could be chance)' * _is_doubtful(answer)}"
            yield from quoted_passages(answer["examples"]) if answer["examples"] else _sentences(answer)


def _is_doubtful(answer: Answer) -> bool:
    return bool(answer["strength"] == 0 or (answer["q_value"] or 0) >= DOUBTFUL_Q)


def _rule(answer: Answer) -> str:
    return f"{printable(answer['x_event'])} -> {printable(answer['y_event'])}"


def _sentences(answer: Answer) -> Iterator[str]:
    yield from (quotation(text, 300) for text in dict.fromkeys(filter(None, (answer["x_text"], answer["y_text"]))))
    if note := caveat([answer["x_status"], answer["y_status"]]):
        yield " " * 10 + f"(In this example, {note}.)"
