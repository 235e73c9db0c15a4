import json
import shutil
import time

import pytest

from dcse_dist.errors import DcseError, InputError
from dcse_dist.runtime.store import lease as leases
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.partitions import Store
from dcse_dist.runtime.store.recipes import Recipe


def hold(path, log=print):
    return leases.hold(Folder.at(path), dict, log)


def leave_behind(path, **changes):
    """The lease of a coordinator that never said that it had ended."""
    with hold(path) as lease:
        pass
    file = path / lease.name
    file.write_text(json.dumps(json.loads(file.read_text()) | {"ended": False} | changes))
    return lease


def test_of_two_that_start_at_once_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(leases, "_latest", lambda folder: (0, None))  # what both see
    with hold(tmp_path), pytest.raises(InputError, match="has just started"), hold(tmp_path):
        pass


def test_a_later_process_with_the_holders_id_is_not_the_holder(tmp_path):
    leave_behind(tmp_path, started=-100.0)
    with hold(tmp_path) as lease:
        assert lease.number == 2


def test_a_holder_on_another_machine_is_alive_while_it_beats(tmp_path, monkeypatch):
    monkeypatch.setattr(leases, "BEAT_SECONDS", 0.05)
    with hold(tmp_path):
        monkeypatch.setattr(leases, "_machine", lambda: "another")
        with pytest.raises(InputError, match="in use by a running coordinator"), hold(tmp_path):
            pass


def test_a_silent_holder_on_another_machine_is_replaced_whatever_its_clock_says(tmp_path, monkeypatch):
    monkeypatch.setattr(leases, "SILENT_SECONDS", 0.1)
    old, told = leave_behind(tmp_path, machine="another", time=time.time() + 3600), []
    with hold(tmp_path, told.append):
        assert "sign of life" in told[0]
        with pytest.raises(DcseError, match="taken over"):
            Store(old, None).ensure("parse/late", Recipe(), lambda output: output.write("parses/late.parquet", b""))
    assert not (tmp_path / "parses").exists()


def test_a_task_that_cannot_see_the_run_does_not_make_the_folder_anew(tmp_path):
    with hold(tmp_path / "run") as lease:
        pass
    shutil.rmtree(tmp_path / "run")
    with pytest.raises(DcseError, match="cannot see the run folder"):
        Store(lease, None).ensure("read/a", Recipe(), lambda output: output.write("documents/a.parquet", b""))
    assert not (tmp_path / "run").exists()
