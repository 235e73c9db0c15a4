from pathlib import Path

import pytest

from dcse_dist import InputError, open_run


def test_the_built_in_model_is_small_holds_no_passage_and_gives_a_script():
    run = open_run("builtin:fiction")
    files = [path for path in Path(run.location).rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 8_000_000
    assert not {path.parent.name for path in files} & {
        "documents",
        "parses",
        "events",
        "pairs",
        "extractions",
        "matches",
    }
    events = run.script("he knocked at the door")["event"].to_pylist()
    assert len(events) >= 5
    assert any(event in events[events.index("X knock at door") :] for event in ("X enter", "admit X", "X come in"))


def test_an_unknown_one_gets_the_list():
    with pytest.raises(InputError, match="There is builtin:fiction"):
        open_run("builtin:news")
