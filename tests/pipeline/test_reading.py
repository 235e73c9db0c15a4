"""What the read stage makes of the readers' sources, weights and warnings."""

import os
import shutil

import pyarrow.parquet as pq

from tests.corpus.samples import CASES, conllu, zipped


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


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_file_that_cannot_be_read_stops_the_run_unless_that_is_allowed(run, tmp_path):
    inputs = write(tmp_path / "in", {"a.txt": "He did not[3] run.", "b.parquet": "PAR1 and no more"})
    arguments = (inputs, "-o", tmp_path / "run", "--until", "read")
    printed = run(*arguments, status=2)
    assert "b.parquet" in printed and "--skip-unreadable" in printed
    assert "footnote marks removed: 1" in run(*arguments, "--skip-unreadable")
    assert column(tmp_path / "run/documents", "text") == ["He did not run."]


def test_folders_of_one_name_are_two_groups_and_letter_case_makes_none(run, tmp_path):
    files = {"a/letters/1.txt": "One.", "a/letters/2.txt": "Two.", "b/letters/1.txt": "Three."}
    rows = '{"text": "Four.", "Folder": "Sport"}\n{"text": "Five.", "folder": "sport"}'
    inputs = write(tmp_path / "in", files | {"rows.jsonl": rows})
    run(inputs, "-o", tmp_path / "run", "--until", "read", "--group-column", "folder")
    groups = pq.read_table(tmp_path / "run/documents").group_by("group_id").aggregate([("text", "list")])
    assert sorted(map(sorted, groups["text_list"].to_pylist())) == [["Five.", "Four."], ["One.", "Two."], ["Three."]]


def test_a_table_describes_the_files_and_those_without_a_partner_are_told(run, tmp_path):
    inputs = shutil.copytree(CASES / "side_metadata", tmp_path / "in")
    table = inputs / "catalogue.csv"
    table.write_text(table.read_text() + "a09.txt,Nobody,\n")
    write(inputs, {"texts/a03.txt": "He ran."})
    arguments = (inputs, "--metadata", table, "-o", tmp_path / "run", "--until", "read", "--group-column", "author")
    printed = run(*arguments)
    assert '"a09.txt"' in printed and "a03.txt" in printed
    first = pq.read_table(tmp_path / "run/documents").sort_by("name").to_pylist()[0]
    assert (first["name"], first["date"], dict(first["metadata"])["author"]) == ("a01.txt", "1887-02-11", "Brook")

    table.write_text("file,author\nA01,Brook\na02,brook\n")
    run(*arguments, "--overwrite")
    assert len(set(column(tmp_path / "run/documents", "group_id"))) == 2
