"""dcse apply."""

from argparse import Namespace

from dcse_dist.cli.arguments import chosen_settings
from dcse_dist.cli.summary import print_files
from dcse_dist.pipeline.apply import prepare_to_apply
from dcse_dist.pipeline.job import Job
from dcse_dist.pipeline.run import run_job
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.settings import APPLY


def main(arguments: Namespace) -> None:
    progress, chosen = Progress(), chosen_settings(arguments)
    vectors, job = chosen.pop("vectors", None), Job(tuple(arguments.inputs), arguments.output, None, chosen)
    prepared = prepare_to_apply(Folder.at(arguments.run), vectors, job, progress.log)
    run_job(prepared, progress, arguments.overwrite)
    counts = load_record(prepared.folder).stages[APPLY].counts
    print(", ".join(f"{counts.get(name, 0):,} {name}" for name in ("events", "matches of rules", "matches of scripts")))
    print_files(prepared.folder, prepared.stages[-1].results)
