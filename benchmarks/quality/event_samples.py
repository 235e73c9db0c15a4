"""Random extractions beside their sentences, to be read and labelled, and the labels' counts by run.

    python -m benchmarks.quality.event_samples RUN... [--each N]

Those without a label are printed, mixed, and without the name of their run. event_labels.tsv has the labels of the
samples that docs/events.md reports: `sound`, or `unsound` if either event is garbled, is a fragment that changes the
meaning, or is not the protagonist's. They are model-labelled.
"""

import argparse
import hashlib
from collections import Counter
from pathlib import Path

import duckdb

LABELS = Path(__file__).with_name("event_labels.tsv")
_SAMPLE = """
    SELECT pair_id, x_event, y_event, protagonist, p.x_text, p.y_text
    FROM read_parquet($extractions) JOIN read_parquet($pairs) p USING (pair_id) ORDER BY md5(pair_id) LIMIT $each
"""


def sample(run: Path, each: int) -> dict[str, str]:
    """Each extraction as it is shown, by a key that does not tell its run."""
    files = {table: f"{run}/{table}/*.parquet" for table in ("extractions", "pairs")}
    shown = {}
    for pair_id, x, y, protagonist, *texts in duckdb.execute(_SAMPLE, files | {"each": each}).fetchall():
        key = hashlib.sha256(f"{pair_id} {x} {y}".encode()).hexdigest()[:8]
        shown[key] = f"{x} -> {y}\tX = {protagonist}\t{' | '.join(dict.fromkeys(texts))}"
    return shown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN")
    parser.add_argument("--each", type=int, default=100, metavar="N")
    arguments = parser.parse_args()
    labels = dict(line.split("\t")[:2] for line in LABELS.read_text(encoding="utf-8").splitlines())
    samples = {run: sample(run, arguments.each) for run in arguments.runs}
    for key, text in sorted(item for shown in samples.values() for item in shown.items()):
        if key not in labels:
            print(key, text, sep="\t")
    for run, shown in samples.items():
        print(run, dict(Counter(labels.get(key, "unlabelled") for key in shown)))


if __name__ == "__main__":
    main()
