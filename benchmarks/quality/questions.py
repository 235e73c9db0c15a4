"""How often a query has an expected event among its first three answers, with a passage.

    python -m benchmarks.quality.questions CORPUS RUN

questions.tsv has the questions for each CORPUS, and the events that a model expected before any answer was seen.
The ranking was tuned on the development questions. The runs are of `news/reuters_c50.jsonl.gz`,
`accidents/osha.jsonl.gz`, `lang/stories.jsonl.gz` and, for `novel`, Pride and Prejudice as one file.
"""

import argparse
import csv
from pathlib import Path

from dcse_dist import open_run

QUESTIONS = list(csv.DictReader(Path(__file__).with_suffix(".tsv").read_text().splitlines(), delimiter="\t"))


def is_expected(event: str, expected: str) -> bool:
    """By the verb and the side on which X stands, whatever the details. A denied event is another."""
    words = event.split()
    wanted = (one.split() for one in expected.split(", "))
    return "not" not in words[:2] and any(
        all(word in words for word in two)
        and words.index(two[0]) < words.index(two[1]) <= words.index(two[0]) + 1 + (two[1] == "X")
        for two in wanted
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", choices=sorted({question["corpus"] for question in QUESTIONS}))
    parser.add_argument("run", type=open_run, metavar="RUN")
    parser.add_argument("--split", choices=("test", "development"), default="test")
    arguments = parser.parse_args()
    hits = []
    for question in QUESTIONS:
        if (question["corpus"], question["split"]) == (arguments.corpus, arguments.split):
            preceding = question["direction"] == "before"
            answers = arguments.run.query(question["question"], preceding=preceding).to_pylist()[:3]
            events = [answer["x_event" if preceding else "y_event"] for answer in answers if answer["examples"]]
            hits.append(any(is_expected(event, question["expected"]) for event in events))
            print(
                f"{'yes' if hits[-1] else 'no':<4}{question['question']} ({question['direction']}): {', '.join(events)}"
            )
    print(f"{sum(hits)} of {len(hits)} questions have an expected event among the first three")


if __name__ == "__main__":
    main()
