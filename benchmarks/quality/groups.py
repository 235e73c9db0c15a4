"""How well the read stage finds the documents that belong together, without being told.

    python -m benchmarks.quality.groups CORPUS [--truth book] [--show N]

`--truth` names the field that has the right groups. Precision and recall count pairs of documents.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from dcse_dist import run


def pairs(labels: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(labels).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--truth", metavar="FIELD")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print some texts of the N largest groups")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        documents = run(arguments.corpus, folder, until="read", workers=1, quiet=True).table("documents").to_pylist()
    texts = defaultdict(list)
    for document in documents:
        texts[document["group_id"]].append(document["text"])
    groups = sorted(texts.values(), key=len, reverse=True)
    print(f"{len(documents):,} documents form {len(groups):,} groups; the largest has {len(groups[0]):,}.")
    if arguments.truth:
        found = [document["group_id"] for document in documents]
        right = [dict(document["metadata"])[arguments.truth] for document in documents]
        both = pairs(zip(found, right, strict=True))
        print(f"{len(set(right)):,} are right: precision {both / pairs(found):.2f}, recall {both / pairs(right):.2f}.")
    for group in groups[: arguments.show]:
        print(f"{len(group):,} documents", *(repr(text[:110]) for text in group[:: 1 + len(group) // 5]), sep="\n  ")


if __name__ == "__main__":
    main()
