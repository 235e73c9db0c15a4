from contextlib import nullcontext
from pathlib import Path

import pytest

from dcse_dist.runtime.executor.connection import dask_executor
from dcse_dist.runtime.executor.executor import Executor
from tests.finished import exported, finished  # noqa: F401 (fixtures)
from tests.trials import trials  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def jobs_run_in_process():
    """A job that names no scheduler and no client starts no local workers, whatever `workers` says.

    A test of Dask names one, or starts the command as a process.
    """

    def executor(settings, client, progress, *details):
        if client or settings.scheduler or settings.scheduler_file:
            return dask_executor(settings, client, progress, *details)
        return nullcontext(Executor(progress))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dcse_dist.pipeline.run.dask_executor", executor)
        patch.setattr("dcse_dist.pipeline.stages.parse.stop_parsers", lambda: None)  # one parser serves all jobs
        yield


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public corpora in ../shared/data")
    return folder
