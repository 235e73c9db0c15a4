"""What a run prints when it ends: its top rules, its AUCs, and where the files are."""

import shlex
import textwrap
from collections.abc import Iterable

from dcse_dist.cli.terminal import printable
from dcse_dist.corpus.cleaning import how_cleaned
from dcse_dist.corpus.groups.find import how_grouped
from dcse_dist.mining.rules import MIN_DOCUMENTS, SEQUENCE
from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.pipeline.stages.stage import all_stages
from dcse_dist.results.reading import documents_of, fold, verdicts
from dcse_dist.results.report.trust import unit_of_evidence
from dcse_dist.runtime.progress import duration
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import NEGATIVES, SIDES


def print_summary(folder: Folder) -> None:
    record = load_record(folder)
    if record.is_finished("report"):
        print_rules(folder)
    if record.is_finished("evaluate"):
        print_aucs(folder)
    read = record.stages["read"].counts if record.is_finished("read") else {}
    if said := [*how_cleaned(read), *how_grouped(read)]:
        print(textwrap.fill(" ".join(said), 100), end="\n\n")
    if record.is_finished("pair") and (unit := unit_of_evidence(record.stages["pair"].counts)):
        print(textwrap.fill(" ".join(unit), 100), end="\n\n")
    print_files(folder, (name for stage in all_stages() if record.is_finished(stage.name) for name in stage.results))
    if record.is_finished("report"):
        event = '"he fell ill"' if record.settings.get("items", "sentences") == "sentences" else "EVENT"
        print(f"Open report.html, or ask: dcse query {shlex.quote(folder.location)} {event}")


def print_files(folder: Folder, names: Iterable[str]) -> None:
    print(f"Files in {folder.location}\n  {' '.join(filter(folder.exists, names))}")


def print_rules(folder: Folder, top: int = 15) -> None:
    rules = fold(strongest_rules(folder, 100 * top), top)
    if not rules:
        print(f"No rule stands out in {MIN_DOCUMENTS} or more documents: that takes more text. See extractions/.\n")
        return
    texts = [[printable(rule[f"{side}_phrase"] or rule[f"{side}_event"]) for side in SIDES] for rule in rules]
    width = max(len(x) for x, _ in texts)
    print('Top rules, with the number of documents that attest them. "&" joins events whose order is not shown.')
    for rule, (x, y) in zip(rules, texts, strict=True):
        count, joint = rule["n_happened"] or documents_of(rule), "->" if rule["kind"] == SEQUENCE else " &"
        wait = f", after {duration(rule['wait'])}" if rule["wait"] else ""
        print(f"  {count:>6,}  {x:<{width}} {joint} {y}{wait}")
    print()


def print_aucs(folder: Folder) -> None:
    metrics = folder.read_json("metrics.json")
    kinds = [kind for kind in NEGATIVES if metrics["auc"][kind]]
    if kinds:
        print(f"AUC on {metrics['test_pairs']:,} held-out pairs, with 95% intervals")
        print(f"  {'negatives:':<13}" + "".join(f"{kind:<23}" for kind in kinds).rstrip())
        for method in metrics["auc"][kinds[0]]:
            cells = ("{value:.3f} ({low:.3f}-{high:.3f})".format(**metrics["auc"][kind][method]) for kind in kinds)
            print(f"  {method:<13}" + "    ".join(cells))
    print("\n".join([*verdicts(metrics, load_record(folder).is_log), ""]))
