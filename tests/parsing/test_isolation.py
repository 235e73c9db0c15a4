import contextlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import dask.config
import psutil
import pytest

from dcse_dist.corpus.document import Document, Rejected
from dcse_dist.errors import DcseError, InputError
from dcse_dist.parsing.isolation import parse_documents, stop_parsers
from dcse_dist.parsing.models import ParserOptions
from tests.parsing import poison


@pytest.fixture(autouse=True)
def no_parser_left():
    stop_parsers()
    yield
    stop_parsers()


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", poison.poison_environment(tmp_path, toy_parser=True)["PYTHONPATH"])
    return tmp_path


def parse(*texts):
    documents = [Document(f"d{n}", f"line {n}", text) for n, text in enumerate(texts, 1)]
    return parse_documents(documents, ParserOptions())


def parsers():
    found = []
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [child] if "parsing.child" in " ".join(child.cmdline()) else []
    return found


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def hanging_parser(folder):
    note = folder / "hanging"
    return psutil.Process(int(wait_for(lambda: note.exists() and note.read_text())))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_spacy_gives_universal_trees_with_chains():
    (first, second), empty = parse("The queen rode to the castle. She opened the gate.", " ")
    assert second.deprels == ["nsubj", "root", "det", "obj", "punct"]
    assert first.deprels[first.words.index("castle")] == "obl"
    assert first.entities[first.words.index("queen")] == second.entities[0] >= 0
    assert empty == []


@pytest.mark.parametrize(
    ("word", "reason"),
    [(poison.CRASH, "Segmentation fault"), (poison.EXHAUST, "MemoryError"), (poison.HANG, "no answer in")],
)
def test_a_poison_document_is_rejected_alone(toy, word, reason):
    expected = parse("one two", "three")
    with dask.config.set({"dcse.parse-timeout": "500ms"}):
        before, rejected, after = parse("one two", f"a {word}", "three")
    assert [before, after] == expected
    assert rejected.location == "line 2"
    assert reason in rejected.reason


def test_failing_in_a_batch_and_once_alone_is_forgiven(toy):
    assert parse("one", poison.CRASH_TWICE)[1][0].words == [poison.CRASH_TWICE]
    assert (toy / "crashes").read_text() == "xxx"


def test_a_parser_is_kept_until_it_is_killed_or_stopped(toy):
    expected = parse("one two")
    (first,) = parsers()
    parse("three")
    assert parsers() == [first]
    first.kill()
    assert parse("one two") == expected
    stop_parsers()
    assert parsers() == []


def test_threads_do_not_wait_for_each_other(toy):
    with ThreadPoolExecutor(1) as pool:
        stuck = pool.submit(parse, poison.HANG)
        hanging_parser(toy)
        assert parse("one")[0][0].words == ["one"]
        assert not stuck.done()
        for _ in range(2):
            child = hanging_parser(toy)
            (toy / "hanging").unlink()
            child.kill()
        assert "killed" in stuck.result()[0].reason


def test_a_parser_that_cannot_start_is_an_error_and_no_rejection(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['spacy'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(DcseError, match=r"could not start: ModuleNotFoundError.*spacy"):
        parse("one", "two")


def test_a_parser_killed_while_loading_is_started_again(toy):
    once = toy / "killed"
    with (toy / "sitecustomize.py").open("a") as file:
        file.write(f"import os\nif not os.path.exists({str(once)!r}):\n")
        file.write(f"    os.mkdir({str(once)!r}); os.kill(os.getpid(), 9)\n")
    assert parse("one")[0][0].words == ["one"]
    assert once.exists()


def test_a_mistyped_time_limit_is_named(toy):
    with dask.config.set({"dcse.parse-timeout": "soon"}), pytest.raises(InputError, match="parse-timeout"):
        parse("one")


def test_parsed_documents_start_no_parser_and_keep_their_chains():
    sentence = poison.flat_sentence("take key")
    sentence.entities[1] = 7
    document = Document("d", "line 1", "take key", sentences=[sentence], has_coreference=True)
    ((tree,),) = parse_documents([document], ParserOptions("stanza", "neural"))
    assert (tree.deprels, tree.entities) == (["root", "obj"], [-1, 7])
    assert parsers() == []


def test_parsed_and_raw_documents_keep_their_order(toy):
    broken = poison.flat_sentence("two words")
    broken.lemmas = []
    documents = [
        Document("a", "line 1", "", sentences=[poison.flat_sentence("given")]),
        Document("b", "line 2", "raw"),
        Document("c", "line 3", "", sentences=[broken]),
    ]
    given, raw, rejected = parse_documents(documents, ParserOptions())
    assert (given[0].words, raw[0].words) == (["given"], ["raw"])
    assert isinstance(rejected, Rejected)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child that holds the GIL")
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_hung_parser_ends_quietly_with_its_parent(toy, ending):
    program = f"""
import signal
from dcse_dist.corpus.document import Document
from dcse_dist.parsing.isolation import ParserOptions, parse_documents
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    parse_documents([Document("d", "line 1", "{poison.HANG}")], ParserOptions())
except KeyboardInterrupt:
    pass
"""
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, process_group=0) as parent:
        child = hanging_parser(toy)
        os.killpg(parent.pid, ending)
        assert parent.stderr.read() == b""
    wait_for(lambda: has_ended(child))
