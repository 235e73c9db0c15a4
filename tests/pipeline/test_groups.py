"""Groups, the split, and corpora of many small files."""

import json
import random

import pytest

from dcse_dist import open_run
from dcse_dist.corpus.inputs import InputFile, bundle_files
from dcse_dist.runtime.store.folder import DamagedError
from tests.corpora import differences, read_table, story
from tests.corpus.samples import chapters
from tests.pipeline.folders import stamps


def write_books(path, count):
    rows = ({"Book": f"b{n % 4}" if n % 10 else None, "text": f"Chapter {n} of some book."} for n in range(count))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def groups_by_book(run):
    found = {}
    for row in read_table(run, "documents").to_pylist():
        found.setdefault(dict(row["metadata"]).get("Book"), set()).add(row["group_id"])
    return found


def test_a_group_column_joins_documents_and_the_groups_keep_their_ids(run, tmp_path):
    for name, count in (("few", 20), ("more", 60)):
        source = write_books(tmp_path / f"{name}.jsonl", count)
        run(source, "-o", tmp_path / name, "--until", "read", "--group-column", "book")
    few, more = groups_by_book(tmp_path / "few"), groups_by_book(tmp_path / "more")
    assert (len(few.pop(None)), len(more.pop(None))) == (2, 6)
    assert few == more and len(set.union(*few.values())) == len(few) == 4
    printed = run(source, "-o", tmp_path / "none", "--until", "read", "--group-column", "novel", status=2)
    assert 'no document has a value of "novel"' in printed and '"Book"' in printed


def test_with_a_test_share_a_growing_corpus_keeps_its_split(dcse, cluster, corpus, tmp_path):
    flags, sides = ("--vectors", corpus.vectors, "--sweeps", "1", "--scheduler", cluster.address), []
    for name, files in (("third", corpus.files[:1]), ("all", corpus.files)):
        dcse("run", *files, *flags, "-o", tmp_path / name, "--test-share", "0.4", "--until", "evaluate")
        rows = read_table(tmp_path / name, "extractions").select(["doc_id", "split"]).to_pylist()
        sides.append({(row["doc_id"], row["split"]) for row in rows})
    assert sides[0] < sides[1] and len(sides[1]) == 105
    assert 0.3 < sum(side == "test" for _, side in sides[1]) / 105 < 0.5


def test_a_held_out_share_far_from_a_fifth_is_told(dcse, cluster, corpus, tmp_path):
    (tmp_path / "two.conllu").write_text(story("long", 40) + story("short", 30))
    flags = ("--vectors", corpus.vectors, "--sweeps", "1", "--scheduler", cluster.address, "--until", "fit")
    assert "of the pairs are held out, not 20%" in dcse("run", tmp_path / "two.conllu", *flags, "-o", tmp_path / "run")


def test_an_added_small_file_changes_at_most_two_bundles():
    rng = random.Random(0)
    files = [
        InputFile(str(n), rng.choice([0, 3000, 3000, 9000]), "", f"{rng.getrandbits(256):064x}") for n in range(2001)
    ]
    bundles = bundle_files(files)
    assert [file for bundle in bundles for file in bundle.files] == files and 10 < len(bundles) < 40
    for place in range(0, 2001, 50):
        assert len({*bundles} - {*bundle_files(files[:place] + files[place + 1 :])}) <= 2


def test_small_files_share_partitions_and_added_ones_give_what_a_fresh_run_gives(run, tmp_path):
    (inputs := tmp_path / "in").mkdir()
    for numbers in (range(0, 200, 2), [101]):
        for number in numbers:
            (inputs / f"{number:03}.conllu").write_text(story(str(number)))
        before = stamps(tmp_path / "run", "parses")
        run(inputs, "-o", tmp_path / "run", "--until", "pair")
    assert 1 < len(before) < 10 and len(before.items() - stamps(tmp_path / "run", "parses").items()) == 1
    documents = read_table(tmp_path / "run", "documents").to_pylist()
    assert len(documents) == 101 and all(row["source"].endswith(f"{row['name']:0>3}.conllu") for row in documents)
    run(inputs, "-o", tmp_path / "fresh", "--until", "pair")
    assert differences(tmp_path / "run", tmp_path / "fresh") == []


@pytest.mark.parametrize("table", ["documents", "events", "pairs", "extractions", "rules"])
def test_a_table_with_a_missing_part_is_not_returned(finished, table):
    max((finished / table).iterdir()).unlink()
    with pytest.raises(DamagedError, match=rf"{table} is damaged \(it has \d+ of its \d+ files"):
        open_run(finished).table(table)


def test_chapters_are_grouped_by_their_names_unless_a_column_is_given(run, tmp_path):
    rows = [{"Book": book, "text": text} for book, texts in enumerate(chapters(books=20, each=4)) for text in texts]
    for part in range(2):
        (tmp_path / f"{part}.jsonl").write_text("\n".join(map(json.dumps, rows[part::2] + rows[:3])))
    arguments = (tmp_path / "0.jsonl", tmp_path / "1.jsonl", "-o", tmp_path / "run", "--until", "read")
    assert "80 documents were grouped" in run(*arguments)
    groups = groups_by_book(tmp_path / "run").values()
    assert set(map(len, groups)) == {1} and len(set.union(*groups)) == 20
    assert "were grouped" not in run(*arguments, "--group-column", "id", "--overwrite")
    assert set(map(len, groups_by_book(tmp_path / "run").values())) == {4}
