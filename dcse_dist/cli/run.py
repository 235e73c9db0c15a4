"""dcse run."""

from argparse import Namespace

from dcse_dist.cli.arguments import chosen_settings
from dcse_dist.cli.dry_run import print_dry_run
from dcse_dist.cli.summary import print_summary
from dcse_dist.errors import InputError
from dcse_dist.pipeline.job import Job, load_job
from dcse_dist.pipeline.prepare import prepare
from dcse_dist.pipeline.run import run_job
from dcse_dist.runtime.progress import Progress


def job_of(arguments: Namespace) -> Job:
    job_files = [path for path in arguments.inputs if path.lower().endswith(".toml")]
    if len(job_files) > 1:
        raise InputError(f"give one job file, not {len(job_files)}")
    inputs = tuple(path for path in arguments.inputs if path not in job_files)
    job = Job(inputs, arguments.output, arguments.donor, chosen_settings(arguments))
    return load_job(job_files[0]).overridden_by(job) if job_files else job


def main(arguments: Namespace) -> None:
    prepared = prepare(job_of(arguments))
    if arguments.dry_run:
        print_dry_run(prepared, arguments.overwrite)
    else:
        run_job(prepared, Progress(), arguments.overwrite)
        print_summary(prepared.folder)
