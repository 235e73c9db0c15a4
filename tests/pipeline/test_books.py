"""Long documents. Sections are made short here, so that a novel is a few thousand words."""

import random
from collections import defaultdict

import pyarrow.parquet as pq
import pytest

from dcse_dist import open_run
from dcse_dist.corpus.document import Rejected
from dcse_dist.parsing import coreference, partitions, passages
from dcse_dist.pipeline.stages import parse
from tests.pipeline.folders import stamps
from tests.trials import CHORES, trial

SECTION = 12_000
SCENES = [
    "Mr. Vale opened the gate. He fed the horse. He rode to the {}.",
    "Mrs. Vale found a letter. She read it. She burned it in the {}.",
    "Harriet Stone climbed the hill. She watched the {}. Then Harriet ran home.",
    "Witness No. 3 lit a pipe by the {}.",
    "I locked the door. I walked to the {}. I waited.",
]
PLACES = ["mill", "church", "river", "barn", "market", "bridge", "garden", "kitchen", "forest", "harbour"]


def cut_at(monkeypatch, characters):
    for module in (passages, partitions):
        monkeypatch.setattr(module, "SECTION_CHARACTERS", characters)


@pytest.fixture(autouse=True)
def short_sections(monkeypatch):
    cut_at(monkeypatch, SECTION)
    monkeypatch.setattr(parse, "stop_parsers", lambda: None)  # one parser serves all of these tests


@pytest.fixture
def write_novel(tmp_path):
    def write(scenes=500, gap="\n\n"):
        rng = random.Random(0)
        text = gap.join(rng.choice(SCENES).format(rng.choice(PLACES)) for _ in range(scenes))
        (tmp_path / "books").mkdir(exist_ok=True)
        (tmp_path / "books" / "novel.txt").write_text(text)
        (tmp_path / "books" / "note.txt").write_text("Tom bought a lamp. He sold it.")
        return tmp_path / "books"

    return write


def rows_of_longest(run, table):
    documents = open_run(run).table("documents").to_pylist()
    longest = max(documents, key=lambda row: len(row["text"]))["doc_id"]
    return [row for row in open_run(run).table(table).to_pylist() if row["doc_id"] == longest]


@pytest.mark.parametrize("gap", ["\n\n", " "])
def test_a_novel_in_sections_reads_as_one_document(dcse, write_novel, tmp_path, gap):
    books, run = write_novel(gap=gap), tmp_path / "run"
    dcse("run", books, "-o", run, "--until", "pair")
    parses, events, pairs = (rows_of_longest(run, table) for table in ("parses", "events", "pairs"))
    text = (books / "novel.txt").read_text()
    assert "".join(word for row in parses for word in row["words"]).replace(" ", "") == "".join(text.split())
    assert [row["sentence"] for row in parses] == list(range(len(parses)))
    assert parses[-1]["paragraph"] == text.count("\n\n")
    assert all(parses[row["sentence"]]["entities"][row["mention"]] == row["chain"] for row in events)
    assert len({row["event_id"] for row in events}) == len(events)

    steps, actors = defaultdict(list), {row["chain"]: row for row in rows_of_longest(run, "actors")}
    for row in events:
        steps[row["chain"]].append(row["step"])
    assert len(actors) == len(rows_of_longest(run, "actors"))
    assert steps == {chain: list(range(row["n_events"])) for chain, row in actors.items()}
    assert all(row["protagonist"] == actors[row["chain"]]["name"] for row in pairs)
    for verb, name in (("open", "Mr. Vale"), ("find", "Mrs. Vale"), ("climb", "Harriet Stone"), ("lock", "I")):
        (chain,) = {row["chain"] for row in events if (row["verb"], row["slot"]) == (verb, "subject")}
        assert actors[chain]["name"] == name
    assert not list(run.glob("work/sections/*")) + list(run.glob("work/pairing/*"))


def test_four_times_the_text_makes_more_partitions_and_no_larger_ones(dcse, write_novel, tmp_path):
    def sizes(scenes, table):
        dcse("run", write_novel(scenes), "-o", tmp_path / str(scenes), "--until", "pair")
        return [pq.read_metadata(file).num_rows for file in (tmp_path / str(scenes) / table).iterdir()]

    for table in ("parses", "events", "pairs"):
        small, large = sizes(350, table), sizes(1400, table)
        assert 3.8 < sum(large) / sum(small) < 4.2
        assert max(large) < 1.25 * max(small)


def test_one_novel_gives_rules_and_a_test_and_says_what_they_are_worth(dcse, trials, tmp_path):
    rng, books, run = random.Random(0), tmp_path / "long.conllu", tmp_path / "run"
    chapters = ([*rng.choices(CHORES, k=148), *(["arrest", "question"], ["knit", "ski"])[n % 2]] for n in range(28))
    books.write_text(trial(0, [verb for chapter in chapters for verb in chapter]))
    printed = " ".join(dcse("run", books, "-o", run, "--vectors", trials.vectors).split())
    assert "one long document was counted as 28 parts of 150 sentences" in printed
    assert "not what holds in other texts" in printed
    assert "not what holds in other texts" in (run / "report.html").read_text()
    assert "AUC on" in printed
    rules = {(row["x_event"], row["y_event"]): row["support"] for row in open_run(run).rules(2).to_pylist()}
    assert rules == {("arrest X", "question X"): 14, ("X knit", "X ski"): 14}
    groups = {(row["sentence"] // 150, row["group_id"]) for row in rows_of_longest(run, "events")}
    assert len(groups) == len(dict(groups)) == len({group for _, group in groups}) == 28

    dcse("apply", run, books, "-o", tmp_path / "applied")
    assert len(open_run(tmp_path / "applied").table("matches")) == len(open_run(run).table("matches"))


def test_a_book_is_one_group_among_many_or_where_the_user_says_so(dcse, write_novel, tmp_path):
    dcse("run", write_novel(), "-o", tmp_path / "said", "--until", "pair", "--group-column", "id")
    (tmp_path / "many.conllu").write_text("".join(trial(number, ["blank"] * 300) for number in range(51)))
    dcse("run", tmp_path / "many.conllu", "-o", tmp_path / "many", "--until", "pair")
    for run in map(open_run, (tmp_path / "said", tmp_path / "many")):
        documents, pairs = (set(run.table(name)["group_id"].to_pylist()) for name in ("documents", "pairs"))
        assert pairs == documents


def test_a_parsed_book_keeps_its_own_chains(dcse, tmp_path):
    (tmp_path / "long.conllu").write_text(trial(0, ["blank", "crock"] * 1000))
    dcse("run", tmp_path / "long.conllu", "-o", tmp_path / "run", "--until", "pair")
    assert len(list((tmp_path / "run" / "parses").iterdir())) > 3
    assert open_run(tmp_path / "run").table("actors")["n_events"].to_pylist() == [2000]


def test_trees_stored_whole_are_cut_and_not_parsed_again(dcse, write_novel, tmp_path, monkeypatch):
    books = write_novel()
    dcse("run", books, "-o", tmp_path / "fresh", "--until", "pair")
    with monkeypatch.context() as earlier:
        cut_at(earlier, 10**6)
        earlier.setitem(parse.STAGE.revisions, "resolver", coreference.REVISION - 1)
        dcse("run", books, "-o", tmp_path / "run", "--until", "parse")
    monkeypatch.setattr(partitions, "parse_counting_deaths", None)
    dcse("run", books, "-o", tmp_path / "run", "--until", "pair")
    for table in ("parses", "pairs"):
        assert open_run(tmp_path / "run").table(table) == open_run(tmp_path / "fresh").table(table)
    before = stamps(tmp_path / "run", "parses", "pairs")
    dcse("run", books, "-o", tmp_path / "run", "--until", "pair")
    assert stamps(tmp_path / "run", "parses", "pairs") == before


def test_a_book_that_loses_a_section_is_rejected_whole_and_tried_again(dcse, write_novel, tmp_path, monkeypatch):
    command, usual = ("run", write_novel(), "-o", tmp_path / "run", "--until", "pair"), partitions.parse_counting_deaths

    def fail_once(lease, name, documents, options):
        return (
            [Rejected("whole file", "out of memory")]
            if name.endswith("-001")
            else usual(lease, name, documents, options)
        )

    with monkeypatch.context() as patch:
        patch.setattr(partitions, "parse_counting_deaths", fail_once)
        assert "novel.txt, whole file: out of memory" in dcse(*command)
    assert len(open_run(tmp_path / "run").table("parses")) == 2
    dcse(*command)
    assert len(open_run(tmp_path / "run").table("pairs")["doc_id"].unique()) == 2
