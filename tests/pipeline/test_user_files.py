"""A run removes only what it wrote, and reads only that as its tables."""

import shutil

import pytest

from dcse_dist import open_run
from dcse_dist.runtime.store.folder import Folder
from tests.corpora import differences, read_table
from tests.pipeline.folders import stamps


def scatter(run):
    """Puts a user's files into every folder, some with names like ours. Returns their contents by their paths."""
    mine = {}
    for folder in [path for path in run.rglob("*") if path.is_dir()]:
        (folder / "drafts").mkdir()
        mine |= {folder / name: b"{}" for name in ("notes.txt", "notes.json", "drafts/00000.parquet")}
        for table in sorted(folder.glob("*.parquet"))[:1]:
            mine |= {folder / name: table.read_bytes() for name in ("mine.parquet", "00099.parquet")}
    for path, content in mine.items():
        path.write_bytes(content)
    return mine


@pytest.mark.parametrize(
    "change", [[], ["--max-documents", "50", "--rank", "20", "--overwrite"]], ids=["same", "other"]
)
def test_a_users_files_stay_and_are_not_read(run, corpus, finished, tmp_path, change):
    clean, mine = shutil.copytree(finished, tmp_path / "clean"), scatter(finished)
    for folder in (clean, finished):
        run(corpus.folder, "-o", folder, *change)
    for table in ("documents", "events", "pairs", "extractions", "rules", "rejected"):
        assert open_run(finished).table(table) == open_run(clean).table(table)
    assert [path for path, content in mine.items() if not path.exists() or path.read_bytes() != content] == []
    for path in mine:
        path.unlink()
    for folder in list(finished.rglob("drafts")):
        folder.rmdir()
    assert differences(finished, clean) == []


def test_an_export_is_read_without_a_users_table(reference, tmp_path):
    export = open_run(reference).export(tmp_path / "export")
    rules = export.table("rules")
    scatter(tmp_path / "export")
    assert export.table("rules") == rules


def test_a_file_that_a_crash_left_without_a_receipt_is_still_ours(run, corpus, tmp_path, monkeypatch):
    write = Folder.write

    def stop_at_the_receipt(folder, name, data):
        if name.startswith("work/receipts/pair/"):
            raise KeyboardInterrupt
        return write(folder, name, data)

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "write", stop_at_the_receipt)
        run(corpus.files[0], "-o", tmp_path, status=1)
    (orphan,) = tmp_path.glob("pairs/*")
    run(corpus.files[1], "-o", tmp_path, "--until", "pair", "--overwrite")
    assert not orphan.exists() and read_table(tmp_path, "pairs")


def test_a_stored_name_cannot_lead_out_of_the_run(run, corpus, finished, tmp_path):
    (tmp_path / "thesis.tex").touch()
    (finished / "work/claims/report/..,thesis.tex.claim").touch()
    run(corpus.folder, "-o", finished)
    assert (tmp_path / "thesis.tex").exists()


def test_a_run_does_not_replace_what_it_has_yet_to_read(run, dcse, corpus, finished, tmp_path):
    (link := tmp_path / "link").symlink_to(finished)
    before, output = stamps(finished), ("-o", finished, "--overwrite")
    for itself in (finished, link, finished / "model/.."):
        assert "the model that this run would replace" in run(corpus.folder, *output, "--prior", itself, status=2)
        assert "--from starts a new run" in run("--from", itself, *output, status=2)
        assert "the run folder" in run(itself / "documents", *output, "--text-column", "name", status=2)
    assert "the model's folder" in dcse("apply", link, corpus.folder, "-o", finished / "applied", status=2)
    assert stamps(finished) == before


def test_vectors_a_prior_and_a_donor_may_lie_in_the_folders_that_are_redone(run, corpus, reference, finished):
    vectors = shutil.copy(corpus.vectors, finished / "model")
    other = shutil.copytree(reference, finished / "rules/earlier")
    before = stamps(other)
    run(corpus.folder, "-o", finished, "--overwrite", "--vectors", vectors, "--prior", other, "--from", other)
    assert stamps(other) == before and (finished / "model/vectors.txt").exists()
