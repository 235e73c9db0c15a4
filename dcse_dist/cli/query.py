"""dcse query."""

import json
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator

from dcse_dist import checks
from dcse_dist.cli.terminal import labelled, printable, quoted_passages, who
from dcse_dist.results.answers import ATTESTED, BACKGROUND, BROADER, OBSERVED, PREDICTED, WEAK, Answer
from dcse_dist.results.query import Reply, query
from dcse_dist.results.reading import documents_of
from dcse_dist.results.selection import conditions
from dcse_dist.runtime.progress import Progress, duration
from dcse_dist.runtime.store.folder import Folder

_HEADINGS = {
    ATTESTED: "Attested beyond chance{order}, with the number of documents",
    BACKGROUND: "Known from a large corpus and borne out here{order}, with the number of documents",
    BROADER: "Attested only for a part of that event{order}, with the number of documents",
    OBSERVED: "What came {side} here, the most telling first: counts with 95% intervals, and no test",
    WEAK: "Seen together, but it could be chance, with the number of documents",
    PREDICTED: "Predicted by the model from similar events, with the score; no count supports these",
}


def main(arguments: Namespace) -> None:
    reply = query(
        Folder.at(arguments.run),
        arguments.vectors,
        arguments.events,
        preceding=arguments.preceding,
        top=checks.count("top", arguments.top),
        min_documents=None
        if arguments.min_documents is None
        else checks.count("min-documents", arguments.min_documents),
        examples=checks.count("examples", arguments.examples, 0),
        where=conditions(arguments.where),
        actor=arguments.actor,
        log=Progress().log,
    )
    if arguments.json:
        events = [event.written for event in reply.story]
        content = {"event": events[-1], "events": events, "preceding": arguments.preceding}
        content |= {name: getattr(reply, name) for name in ("actors", "occurrences", "nearest", "notes")}
        print(json.dumps(content | {"answers": reply.answers.to_pylist()}, indent=2))
    else:
        print("\n".join(lines(reply, arguments.preceding)))


def lines(reply: Reply, preceding: bool) -> Iterator[str]:
    story = ", ".join(labelled(event.phrase_of(event.written), event.written) for event in reply.story)
    yield f"What {'leads to' if preceding else 'follows'}: {story}"
    yield from [f"X is {who(reply.actors)}."] * bool(reply.actors)
    yield from map(printable, reply.notes)
    rows, of_log = reply.answers.to_pylist(), reply.story[0].is_of_log
    sections = defaultdict(list)
    for answer in rows:
        sections[_heading(answer, preceding, len(reply.story) > 1, of_log)].append(answer)
    for heading, answers in sections.items():
        yield f"\n{heading}"
        for answer in answers:
            yield _line(answer, preceding, of_log)
            yield from quoted_passages(answer["examples"])


def _heading(answer: Answer, preceding: bool, of_story: bool, of_log: bool) -> str:
    if of_story and answer["score"] is not None:
        return "Likeliest first, with the model's score"
    if of_log and answer["count"]:
        return f"What came directly {'before' if preceding else 'next'}, the commonest first, with 95% intervals"
    order = "" if answer["is_ordered"] else " to go with it, in no clear order"
    return _HEADINGS[answer["kind"]].format(order=order, side="before" if preceding else "next")


def _line(answer: Answer, preceding: bool, of_log: bool) -> str:
    own, other = ("y", "x") if preceding else ("x", "y")
    notes, documents = [], answer["kind"] != PREDICTED and documents_of(answer)
    if answer["kind"] == OBSERVED or (of_log and answer["count"]):
        figure = "{count:,} of {n_cases:,}".format(**answer)
        notes.append("{share:.0%}, from {share_low:.0%} to {share_high:.0%}".format(**answer))
        notes += [f"{answer['n_foreseen']:,} more only foreseen"] * bool(answer["n_foreseen"])
        notes += ["attested beyond chance"] * (answer["kind"] == ATTESTED)
    elif answer["score"] is not None:
        figure = f"{answer['score']:.3g}"
        notes += [f"a rule with {answer[f'{own}_phrase']}, in {documents} documents"] * bool(answer["rule_id"])
    else:
        figure = f"{documents:,}"
        notes += [f"with {answer[f'{own}_phrase']}"] * (answer["kind"] == BROADER)
        notes += [f"{answer['support']:,} with what is only foreseen"] * ((answer["support"] or 0) > documents)
        if answer["kind"] == BACKGROUND:
            notes.append(f"{answer['expected']:.1f} by chance")
        if answer["count"]:
            notes.append("{count:,} of {n_cases:,} times, from {share_low:.0%} to {share_high:.0%}".format(**answer))
    notes += [f"usually after {duration(answer['wait'])}"] if answer["wait"] else []
    event = labelled(answer[f"{other}_phrase"], answer[f"{other}_event"])
    return f"{figure:>9} " + printable(event + f" ({'; '.join(notes)})" * bool(notes))
