import json
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from dcse_dist.cli.demo import SHOWN


def demo(folder):
    command = [sys.executable, "-m", "dcse_dist", "demo", "-o", str(folder), "--workers", "1"]
    return subprocess.run(command, capture_output=True, text=True, timeout=900)


@pytest.mark.slow
def test_the_demo_shows_its_own_extractions_runs_again_and_spares_another_run(tmp_path):
    first = demo(tmp_path)
    assert first.returncode == 0, first.stderr
    assert first.stdout.index("X have trouble") < first.stdout.index("kept:") < first.stdout.index("AUC on")
    assert "X knocks at door" in first.stdout.partition("AUC on")[2]
    assert "[arrested]" in first.stdout.partition("What follows: X is arrested")[2]
    assert first.stdout.splitlines()[-1].split()[:2] == ["dcse", "run"]
    shown = [line.partition("kept:")[2].strip() for line in first.stdout.splitlines() if "kept:" in line]
    extractions = pq.read_table(tmp_path / "extractions").to_pylist()
    assert len(set(shown)) == SHOWN
    assert set(shown) <= {f"{row['x_event']} -> {row['y_event']}" for row in extractions}

    again = demo(tmp_path)
    assert again.stdout == first.stdout
    assert "parse: checked" in again.stderr

    record = json.loads((tmp_path / "run.json").read_text())
    record["inputs"][0] |= {"path": "another.jsonl", "checksum": "of another corpus"}
    (tmp_path / "run.json").write_text(json.dumps(record))
    refused = demo(tmp_path)
    assert refused.returncode == 2
    assert "holds another run" in refused.stderr
    assert json.loads((tmp_path / "run.json").read_text()) == record
