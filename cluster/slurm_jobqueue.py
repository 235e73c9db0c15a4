"""Workers as short Slurm jobs, which a busy queue starts sooner, each replaced when its lifetime is over.

    python cluster/slurm_jobqueue.py --interface ib0 --jobs 200 -- INPUT... -o RUN [OPTIONS]

Run it where a process may live for the whole run, in a folder that all nodes see. It needs the extra [slurm].
The queue, the account and the like come from dask-jobqueue's configuration, under `jobqueue.slurm`.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import dask
from dask_jobqueue import SLURMCluster
from distributed.security import Security

from dcse_dist.cli.arguments import build_parser
from dcse_dist.cli.main import main as dcse
from dcse_dist.cli.run import job_of
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.settings import resolve

_ROLES = ("scheduler", "worker", "client")
_SPARE_MINUTES = 5  # between a worker's lifetime and its job's time limit
_SPARE_GIBIBYTES = 2  # for long documents
_QUEUE_SECONDS = 24 * 3600  # that the run waits when all of its jobs are pending


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--interface", required=True, help="the network that the nodes share, such as ib0")
    parser.add_argument("--jobs", type=int, required=True, help="how many to keep in the queue, of one core each")
    parser.add_argument("--minutes", type=float, default=55, help="a worker's lifetime (default: 55)")
    parser.add_argument(
        "--memory", help="of a job (default: 4GiB for spaCy, 6GiB for stanza, 10GiB with its coreference)"
    )
    parser.add_argument("run", nargs="+", help="the arguments of `dcse run`, after --")
    arguments = parser.parse_args()

    lifetime = 60 * arguments.minutes
    with (
        tempfile.TemporaryDirectory(prefix=".dcse-job-", dir=Path.cwd()) as private,
        _closed_to_others(Path(private)),
        SLURMCluster(
            # Dask replaces a job when its worker leaves, but only if that worker is the job's only one.
            cores=1,
            memory=arguments.memory or _memory(arguments.run),
            walltime=str(math.ceil(1.1 * arguments.minutes) + _SPARE_MINUTES),
            worker_extra_args=[
                *("--lifetime", f"{lifetime}s", "--lifetime-stagger", f"{lifetime / 10}s"),
                *("--memory-limit", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
            ],
            interface=arguments.interface,
            security=Security(),
            local_directory=private,
            scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
    ):
        cluster.adapt(minimum_jobs=arguments.jobs, maximum_jobs=arguments.jobs)
        return dcse(["run", "--timeout", str(_QUEUE_SECONDS), *arguments.run, "--scheduler", cluster.scheduler_address])


def _memory(run: list[str]) -> str:
    settings = resolve(job_of(build_parser().parse_args(["run", *run])).chosen)
    return f"{ParserOptions.of(settings).needs.gibibytes + _SPARE_GIBIBYTES}GiB"


def _closed_to_others(private: Path) -> dask.config.set:
    """Whoever reaches a Dask port can run code as you. A key that only you can read keeps others out.

    Dask's HTTP ports ask for no key, so they serve nothing. It imports from its scratch folder, so that is private.
    """
    tempfile.tempdir = str(private)  # for the job scripts
    key, certificate = private / "key.pem", private / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "60", "-subj", "/CN=dask"]
    subprocess.run([*request, "-keyout", str(key), "-out", str(certificate)], check=True, capture_output=True)
    identity = {"key": str(key), "cert": str(certificate)}
    config = {
        "distributed.comm.require-encryption": True,
        "distributed.comm.tls.ca-file": str(certificate),
        **{f"distributed.comm.tls.{role}.{part}": path for role in _ROLES for part, path in identity.items()},
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        "distributed.worker.use-file-locking": False,  # a shared file system may have no locks
        "temporary-directory": str(private),
    }
    # sbatch hands the environment on to the workers.
    os.environ.update(
        {"DASK_" + name.upper().replace(".", "__").replace("-", "_"): str(config[name]) for name in config}
    )
    return dask.config.set(config)


if __name__ == "__main__":
    sys.exit(main())
