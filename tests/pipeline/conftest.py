import shutil
from types import SimpleNamespace

import pytest

from dcse_dist.cli.main import main
from tests.corpora import write_corpus
from tests.pipeline.processes import Launcher
from tests.pipeline.trap import Trap


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"), stories=105)


@pytest.fixture(scope="session")
def model(corpus):
    """The options of every run that is compared with `reference`."""
    return ["--vectors", corpus.vectors, "--sweeps", "4", "--test-pairs", "200"]


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A scheduler and a worker, started as a user would, in another working directory. No test harms them."""
    folder = tmp_path_factory.mktemp("cluster")
    trap = Trap(folder / "trap")
    with Launcher(folder, trap.environment()) as launcher:
        scheduler = launcher.scheduler()
        launcher.worker(scheduler)
        yield SimpleNamespace(address=scheduler.address, file=scheduler.file, trap=trap)


@pytest.fixture(scope="session")
def reference(tmp_path_factory, corpus, model):
    """An undisturbed run. To be read only."""
    run = tmp_path_factory.mktemp("reference") / "run"
    assert main(list(map(str, ["run", corpus.folder, *model, "-o", run]))) == 0
    return run


@pytest.fixture
def finished(reference, tmp_path):
    """A copy of the reference, which a test may change."""
    return shutil.copytree(reference, tmp_path / "run")


@pytest.fixture
def dcse(capsys):
    """Runs the command in this process, checks its exit status, and returns all that it printed."""

    def call(*arguments, status=0):
        capsys.readouterr()
        returned = main(list(map(str, arguments)))
        printed = "".join(capsys.readouterr())
        assert returned == status, printed
        return printed

    return call


@pytest.fixture
def run(dcse, model):
    """`dcse run`, with the options of the reference."""
    return lambda *arguments, status=0: dcse("run", *model, *arguments, status=status)


@pytest.fixture(autouse=True)
def plan_alone(monkeypatch):
    """A dry run takes no sample. test_estimate.py overrides this."""
    monkeypatch.setattr("dcse_dist.cli.dry_run.estimate", lambda *_: None)


@pytest.fixture(autouse=True)
def brief_page(monkeypatch):
    """The page's ready answers are a third of a small run. tests/results has those."""
    monkeypatch.setattr("dcse_dist.results.report.events.MOST_ANSWERED", 5)


@pytest.fixture
def trap(tmp_path):
    return Trap(tmp_path / "trap")


@pytest.fixture
def launcher(tmp_path, trap):
    with Launcher(tmp_path / "elsewhere", trap.environment()) as launcher:
        yield launcher
