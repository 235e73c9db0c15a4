"""What the read stage makes of the readers' sources, weights and warnings."""

import os

import pyarrow.parquet as pq

from tests.corpus.samples import conllu, zipped


def column(folder, name):
    return sorted(pq.read_table(folder)[name].to_pylist())


def test_a_repeated_line_is_named_and_then_cuts_the_file(run, tmp_path):
    (tmp_path / "a.txt").write_text("He ran.\n<|endoftext|>\nShe hid.\n<|endoftext|>\n")
    assert "--separator='<|endoftext|>'" in run(tmp_path / "a.txt", "-o", tmp_path / "one", "--until", "read")
    printed = run(tmp_path / "a.txt", "-o", tmp_path / "two", "--until", "read", "--separator", "<|endoftext|>")
    assert "Warning" not in printed
    assert column(tmp_path / "two/documents", "text") == ["He ran.", "She hid."]


def test_bad_sentences_are_weighed_against_sentences(run, tmp_path):
    good, bad = conllu("1 Run run VERB _ _ 0 root _ _\n\n"), "1\tCut\n\n"
    (tmp_path / "a.conllu").write_text((good * 90 + bad) * 11)
    assert "11 of 1,001 records" in run(tmp_path / "a.conllu", "-o", tmp_path / "run", "--until", "read")


def test_every_source_can_be_stored_and_printed(run, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.zip").write_bytes(zipped({"tales/a.txt": "He ran."}))
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("She hid.")
    (folder / os.fsdecode(b"caf\xe9.pdf")).write_text("%PDF-1.4")
    arguments = (folder, "-o", tmp_path / "run", "--until", "read", "--skip-unreadable")
    run(*arguments)
    assert column(tmp_path / "run/documents", "source") == [f"{folder}/a.zip/tales/a.txt", f"{folder}/caf\\xe9.txt"]
    assert column(tmp_path / "run/rejected", "source") == [f"{folder}/caf\\xe9.pdf"]
    (folder / os.fsdecode(b"th\xe9.txt")).write_text("They left.")
    assert "th\\xe9.txt added" in run(*arguments, "--dry-run")
