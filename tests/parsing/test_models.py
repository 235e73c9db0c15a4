"""The order of downloads, with stand-ins for spaCy's command and for a conda client."""

import importlib.metadata
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dcse_dist.errors import DcseError
from dcse_dist.parsing import spacy_models
from dcse_dist.parsing.models import ParserOptions, ensure_model, model_identity

NAME = "en_test_model"
CLIENT = """
import os, pathlib, sys, time
with open({calls!r}, "a") as calls:
    print({client!r}, *sys.argv[1:], file=calls)
if {client!r} == "conda" and "python" not in sys.argv:
    sys.exit("CondaError: Unable to determine python site-packages dir in target_prefix!")
data = pathlib.Path(sys.argv[sys.argv.index({flag!r}) + 1], {inside!r}, {name!r}, {name!r} + "-3.8.0")
data.mkdir(parents=True)
(data / "config.cfg").write_text({client!r})
if {client!r} not in os.environ["WORKING"]:
    sys.exit("connection lost")
time.sleep(0.1)
(data / "meta.json").write_text('{{"lang": "en", "name": "test_model", "version": "3.8.0"}}')
"""


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    log = tmp_path / "calls"
    log.touch()
    (tmp_path / "bin" / "spacy").mkdir(parents=True)
    (tmp_path / "bin" / "spacy" / "__init__.py").touch()
    for client, file, flag, inside in [
        ("spacy", "spacy/__main__.py", "--target", ""),
        ("conda", "conda", "--prefix", "lib/python3.12/site-packages"),
    ]:
        code = CLIENT.format(calls=str(log), client=client, flag=flag, inside=inside, name=NAME)
        (tmp_path / "bin" / file).write_text(f"#!{sys.executable}{code}")
        (tmp_path / "bin" / file).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "bin"))
    monkeypatch.setenv("DCSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("WORKING", "spacy conda")
    monkeypatch.setattr(spacy_models, "DEFAULT_MODEL", NAME)
    monkeypatch.setitem(spacy_models.DOWNLOAD_MEGABYTES, NAME, 123)
    return lambda: [line.split() for line in log.read_text().splitlines()]


def test_the_size_is_said_first_and_the_model_downloaded_once(calls):
    said = []
    for _ in range(2):
        ensure_model(ParserOptions(), lambda line: said.append((line, calls())))
    assert "123 MB" in said[0][0]
    assert said[0][1] == []
    assert [call[:2] for call in calls()] == [["spacy", "download"]]


def test_conda_forge_is_tried_when_spacy_fails(calls, monkeypatch):
    monkeypatch.setenv("WORKING", "conda")
    ensure_model(ParserOptions(), print)
    assert [call[0] for call in calls()] == ["spacy", "conda"]
    assert calls()[1][-3:] == ["conda-forge", "python", f"spacy-model-{NAME}=3.8.0"]
    assert (spacy_models.find_model(NAME) / "config.cfg").read_text() == "conda"


def test_a_failed_download_says_what_to_run_and_leaves_no_model(monkeypatch):
    monkeypatch.setenv("WORKING", "")
    with pytest.raises(DcseError, match=f"(?s)conda: connection lost.*python -m spacy download {NAME}"):
        ensure_model(ParserOptions(), print)
    with pytest.raises(DcseError, match="`dcse fetch model`"):
        model_identity(ParserOptions())


def test_what_a_killed_download_left_is_cleared(tmp_path):
    left = tmp_path / "cache" / "models" / f".{NAME}-3.8.0.partial-0"
    left.mkdir(parents=True)
    (left / "config.cfg").touch()
    ensure_model(ParserOptions(), print)
    assert not left.exists()


def test_simultaneous_callers_share_one_download(calls):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(ensure_model, [ParserOptions()] * 3, [print] * 3))
    assert len(calls()) == 1


def test_an_installed_model_comes_first_and_identity_goes_by_content(tmp_path, monkeypatch):
    ensure_model(ParserOptions(), print)
    cached = model_identity(ParserOptions())
    installed = tmp_path / "site" / NAME / f"{NAME}-3.8.0"
    shutil.copytree(spacy_models.find_model(NAME), installed)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert model_identity(ParserOptions()) == cached
    (installed / "config.cfg").write_text("retrained")
    assert model_identity(ParserOptions())["checksum"] != cached["checksum"]


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(DcseError, match="set DCSE_CACHE"):
        ensure_model(ParserOptions(), print)


def test_without_stanza_the_extra_is_named(monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", missing)
    with pytest.raises(DcseError, match=r"\[stanza\]"):
        ensure_model(ParserOptions("stanza"), print)
