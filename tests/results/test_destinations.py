"""An output never costs the user a file, and one that cannot be written gets a message."""

import json
import os
import resource
import shutil
import stat
from contextlib import contextmanager, redirect_stdout

import pytest

from dcse_dist import InputError, open_run
from dcse_dist.cli.main import main
from dcse_dist.results.export import folder as folder_export
from dcse_dist.results.export import rule_file
from dcse_dist.runtime.store.atomic import write_whole

COMMANDS = {"export": ".csv", "compare": ".parquet", "score": ".parquet"}


@pytest.fixture
def run(trials, tmp_path):
    """A copy, whose inputs are tmp_path/input.csv and tmp_path/input.parquet."""
    copy = shutil.copytree(trials.run, tmp_path / "run", ignore=shutil.ignore_patterns("work"))
    record = json.loads((copy / "run.json").read_text())
    inputs = [tmp_path / f"input{suffix}" for suffix in (".csv", ".parquet")]
    for file in inputs:
        file.write_text("mine")
    record["inputs"] = [record["inputs"][0] | {"path": str(file)} for file in inputs]
    (copy / "run.json").write_text(json.dumps(record))
    return copy


def write(command, run, output):
    options = {"export": [], "compare": ["--by", "region"], "score": ["pairs.csv"]}[command]
    return main([command, str(run), *options, "-o", str(output), "--overwrite"])


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(("command", "suffix"), COMMANDS.items())
def test_no_name_of_an_input_is_written(run, tmp_path, command, suffix, capsys):
    source = tmp_path / f"input{suffix}"
    (tmp_path / f"soft{suffix}").symlink_to(source)
    (tmp_path / f"hard{suffix}").hardlink_to(source)
    (tmp_path / "elsewhere").symlink_to(tmp_path)
    for name in ("input", "soft", "hard", "elsewhere/input", "run/../input"):
        assert write(command, run, tmp_path / f"{name}{suffix}") == 2
        assert "is the input" in capsys.readouterr().err
    assert source.read_text() == "mine"


@pytest.mark.parametrize(("command", "suffix"), [*COMMANDS.items(), ("export", "")])
def test_no_part_of_this_run_or_another_is_written(run, trials, tmp_path, command, suffix, capsys):
    (tmp_path / "link").symlink_to(run / "rules")
    shutil.move(run / "events", tmp_path / "moved")
    (run / "events").symlink_to(tmp_path / "moved")
    (tmp_path / f"record{suffix}").symlink_to(run / "run.json")
    before = contents(tmp_path)
    for name in (
        "run/rules/00000",
        "run/rules/new/more",
        "run/model/a",
        "run/rejected/a",
        "link/a",
        "moved/a",
        "record",
    ):
        assert write(command, run, tmp_path / f"{name}{suffix}") == 2
        assert "would change" in capsys.readouterr().err
    assert write(command, trials.run, run / "matches" / f"00000{suffix}") == 2
    assert contents(tmp_path) == before


def test_a_file_may_lie_beside_the_tables_unless_it_would_be_read_as_one(run):
    assert write("compare", run, run / "rules.parquet") == 2
    assert write("export", run, run / "rules.csv") == 0


def test_another_programs_run_json_protects_nothing(run, tmp_path):
    (tmp_path / "run.json").write_text("{}")
    assert write("export", run, tmp_path / "work" / "rules.csv") == 0


def test_a_link_is_written_through(run, tmp_path):
    (tmp_path / "latest.csv").symlink_to(tmp_path / "rules.csv")
    assert write("export", run, tmp_path / "latest.csv") == 0
    assert (tmp_path / "latest.csv").is_symlink()
    assert "x_event" in (tmp_path / "rules.csv").read_text("utf-8")


@pytest.mark.parametrize("kind", [stat.S_IFIFO, stat.S_IFCHR], ids=["pipe", "device"])
def test_a_device_is_never_replaced(run, tmp_path, kind, capsys):
    device = tmp_path / "full"
    try:
        os.mknod(device, kind | 0o600, os.makedev(1, 7))
    except PermissionError:
        pytest.skip("making a device takes root")
    (tmp_path / "full.xlsx").symlink_to(device)
    assert write("export", run, device) == write("export", run, tmp_path / "full.xlsx") == 2
    assert "a device" in capsys.readouterr().err
    with pytest.raises(OSError, match="a device"):
        write_whole(str(device), b"")
    assert stat.S_IFMT(device.stat().st_mode) == kind


@contextmanager
def disk_of(size):
    """No file of this process can grow beyond it."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("name", ["rules.xlsx", "rules.csv", "rules.gexf", "model"])
def test_a_full_disk_gets_a_message_and_leaves_no_file(run, tmp_path, name, capsys):
    with disk_of(500):
        assert write("export", run, tmp_path / "out" / name) == 1
    assert f"cannot write {tmp_path / 'out' / name}" in capsys.readouterr().err
    assert not any(contents(tmp_path / "out").values())
    assert write("export", run, tmp_path / "out" / name) == 0


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("buffering", [1, -1])
def test_a_full_standard_output_gets_a_message(trials, buffering, capsys):
    with open("/dev/full", "w", buffering) as full, redirect_stdout(full):
        assert main(["compare", str(trials.run), "--by", "region"]) == 1
    assert capsys.readouterr().err == "dcse: cannot write the output: No space left on device\n"


def test_a_second_export_to_a_folder_is_refused_and_spares_the_first(trials, finished, tmp_path, monkeypatch):
    sharing = folder_export.Sharing

    def meanwhile(folder):
        with pytest.raises(InputError, match="another command is writing"):
            open_run(finished.run).export(tmp_path)
        return sharing(folder)

    monkeypatch.setattr(folder_export, "Sharing", meanwhile)
    assert open_run(trials.run).export(tmp_path).rules() == open_run(trials.run).rules()


def test_a_file_that_appears_during_the_work_is_not_replaced(trials, tmp_path, monkeypatch):
    strongest_rules = rule_file.strongest_rules

    def meanwhile(folder):
        (tmp_path / "rules.csv").write_text("theirs")
        return strongest_rules(folder)

    monkeypatch.setattr(rule_file, "strongest_rules", meanwhile)
    with pytest.raises(InputError, match="exists"):
        open_run(trials.run).export(tmp_path / "rules.csv")
    assert contents(tmp_path) == {tmp_path / "rules.csv": b"theirs"}
