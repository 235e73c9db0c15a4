"""The stanza back end on tiny models, which stanza's own client downloads from a loopback server."""

import contextlib
import functools
import http.server
import subprocess
import sys
import threading
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from dcse_dist.corpus.document import Document
from dcse_dist.errors import DcseError
from dcse_dist.parsing.isolation import parse_documents, stop_parsers
from dcse_dist.parsing.models import ParserOptions, ensure_model, model_identity
from dcse_dist.parsing.windows import WINDOW_WORDS
from dcse_dist.runtime.store.cache import cache_folder
from tests.parsing import tiny_stanza

pytestmark = pytest.mark.stanza

RULES, NEURAL = ParserOptions("stanza"), ParserOptions("stanza", "neural")


@contextlib.contextmanager
def serving(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(scope="module", autouse=True)
def downloaded(tmp_path_factory):
    """The server is gone before the first test, so whatever parses does so offline."""
    site = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("DCSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("STANZA_RESOURCES_VERSION", "tiny")
        patch.delenv("STANZA_RESOURCES_DIR", raising=False)
        tiny_stanza.train(site)
        with serving(site) as url:
            (site / "resources_tiny.json").write_text(tiny_stanza.index(site, url))
            patch.setenv("STANZA_RESOURCES_URL", url)
            ensure_model(RULES, print)
            ensure_model(NEURAL, print)
        yield
        stop_parsers()


def parse(options, *texts):
    return parse_documents([Document("d", "line 1", text) for text in texts], options)


def test_trees_and_the_chains_of_our_resolver():
    (first, second), empty = parse(RULES, "The queen found the key.\n\nShe didn't open the door.", "")
    assert second.text == "She didn't open the door."
    assert second.lemmas == ["she", "do", "not", "open", "the", "door", "."]
    assert second.heads == [3, 3, 3, -1, 5, 3, 3]
    assert first.deprels == ["det", "nsubj", "root", "det", "obj", "punct"]
    assert (first.paragraph, second.paragraph) == (0, 1)
    assert len(first.feats) == len(first.words) and "Number=Sing" in first.feats
    assert first.entities[1] == second.entities[0] >= 0
    assert empty == []


def assert_one_chain_a_noun(sentences):
    links = {
        (word, chain)
        for each in sentences
        for word, chain in zip(each.words, each.entities, strict=True)
        if word in tiny_stanza.NOUNS
    }
    assert len(links) == len({chain for _, chain in links} - {-1}) == len(tiny_stanza.NOUNS)


def test_neural_chains_stay_within_their_document():
    texts = [tiny_stanza.story(50, seed=1), "", "The fox saw the key."]
    story, empty, (short,) = parse(NEURAL, *texts)
    assert_one_chain_a_noun(story)
    assert empty == []
    assert short.entities[1] == short.entities[4] == -1
    assert [story] == parse(NEURAL, texts[0])


def test_neural_chains_run_through_a_long_document():
    text = tiny_stanza.story(700, seed=3)
    (sentences,) = parse(NEURAL, text)
    assert " ".join(each.text for each in sentences) == text
    assert sum(len(each.words) for each in sentences) > 2 * WINDOW_WORDS
    assert_one_chain_a_noun(sentences)


@pytest.mark.parametrize("text", ["He saw \u200b the \ufffd key.", "\u200b"], ids=["marks", "blank"])
def test_neural_coreference_survives_invisible_words(text):
    (sentences,) = parse(NEURAL, text)
    assert " ".join(each.text for each in sentences) == text


def test_neural_coreference_finishes_a_run_on_sentence():
    # Given as a tree, because stanza takes half a minute to parse so long a sentence.
    program = """
from dcse_dist.parsing.stanza_parser import StanzaParser
from tests.parsing.poison import flat_sentence
chains = StanzaParser(True)._find_chains([flat_sentence("the fox " * 600)])
mentions = [mention for chain in chains for mention in chain]
assert {mention.sentence for mention in mentions} == {0}
assert 1000 < max(mention.end for mention in mentions) <= 1200
"""
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True, timeout=120)


def test_missing_weights_name_the_command(tmp_path, monkeypatch):
    stop_parsers()
    monkeypatch.setenv("DCSE_CACHE", str(tmp_path))
    with pytest.raises(DcseError, match="`dcse fetch model --parser stanza --coreference neural`"):
        model_identity(NEURAL)
    with pytest.raises(DcseError, match="`dcse fetch model --parser stanza`"):
        parse(RULES, "The fox saw the key.")


def test_a_failed_download_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("DCSE_CACHE", str(tmp_path))
    with serving(tmp_path) as url, pytest.raises(DcseError, match=r"(?s)404.*dcse fetch model"):
        monkeypatch.setenv("STANZA_RESOURCES_URL", url)
        ensure_model(RULES, print)


def test_the_users_own_stanza_folder_needs_no_download(tmp_path, monkeypatch):
    expected = model_identity(RULES)
    assert expected["checksum"] != model_identity(NEURAL)["checksum"]
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(next(cache_folder().glob("models/stanza-*-coref"))))
    monkeypatch.setenv("DCSE_CACHE", str(tmp_path))
    ensure_model(RULES, pytest.fail)
    assert model_identity(RULES) == expected


@pytest.mark.parametrize("coreference", ["rules", "neural"])
def test_a_run_finds_pairs(tmp_path, coreference):
    (tmp_path / "tales").mkdir()
    for seed in range(20):
        (tmp_path / "tales" / f"{seed}.txt").write_text(tiny_stanza.story(30, seed))
    command = ["run", "tales", "-o", "run", "--workers", "1", "--until", "pair"]
    options = ["--parser", "stanza", "--coreference", coreference]
    subprocess.run([sys.executable, "-m", "dcse_dist", *command, *options], cwd=tmp_path, check=True)
    assert pq.read_table(tmp_path / "run" / "parses").num_rows == 20 * 30
    assert pq.read_table(tmp_path / "run" / "pairs").num_rows > 20
