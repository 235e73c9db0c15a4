import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import spacy
from gensim.test.utils import datapath
from spacy.tokens import Doc
from spacy.vocab import Vocab

from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.errors import DcseError
from dcse_dist.events.finding import read_sentence
from dcse_dist.parsing.editing import EditableTree
from dcse_dist.parsing.fast_spacy import model
from dcse_dist.parsing.fast_spacy.encoder import EMBEDDED, Encoder
from dcse_dist.parsing.fast_spacy.memo import Memo
from dcse_dist.parsing.fast_spacy.pipeline import FastPipeline
from dcse_dist.parsing.isolation import parse_short
from dcse_dist.parsing.models import ParserOptions, model_identity
from dcse_dist.parsing.passages import MAX_CHARACTERS, passages
from dcse_dist.parsing.spacy_models import DEFAULT_MODEL, model_folder
from dcse_dist.parsing.spacy_parser.parser import SpacyParser
from dcse_dist.parsing.spacy_parser.repairs import mended
from dcse_dist.parsing.spacy_parser.sentences import read_sentences

TALE = "The miller didn't  sleep.\nHe\u00a0rose.\n\n \n\n“Who goes there?” he cried, and lit the lamp."
NEWS = Path(datapath("lee_background.cor")).read_text("latin-1").splitlines()[:25]
# Each pattern of the attribute ruler that spans tokens, its words apart and in two passages, and crossing arcs.
PHRASES = [
    "I ain't gonna go, but you gotta. Let's see: c'mon, y'all! There is a wolf, and there's the rub.",
    "The ai won. He said gon and then na; ta, he got it. The boy's y is all there was.",
    "let",
    "'s there",
    "is gon",
    "na gon na gon na",
    "What did you think that she wanted to talk about? A man came in who had no hat. :) http://a.b/c 1,5km \u200b 木",
]


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(model_folder(DEFAULT_MODEL), exclude=["ner", "senter"])


@pytest.fixture(scope="module")
def parse():
    parser = SpacyParser()
    return lambda *texts: parser.parse([Document("d", "line 1", text) for text in texts])


def test_sentences_carry_their_text_tree_and_paragraph(parse):
    (sentences,) = parse(TALE)
    first = sentences[0]
    assert [each.text for each in sentences[:2]] == ["The miller didn't sleep.", "He rose."]
    assert first.lemmas == ["the", "miller", "do", "not", "sleep", "."]
    assert first.heads == [1, 4, 4, 4, -1, 4]
    assert (first.upos[4], first.xpos[4], first.deprels[3]) == ("VERB", "VB", "advmod")
    assert (first.paragraph, sentences[-1].paragraph) == (0, 2)
    assert all(word.strip() for each in sentences for word in each.words)


def test_a_document_does_not_depend_on_its_neighbours(parse):
    texts = [TALE, "", "Stop", "Shares fell 3% on Monday; traders who had bought them sold. " * 30, "Go on"]
    assert parse(*texts) == [parse(text)[0] for text in texts] == parse(*texts[::-1])[::-1]


def test_every_column_is_that_of_the_plain_pipeline(nlp):
    texts = [*PHRASES, *NEWS, *PHRASES]
    texts = [part for text in texts for _, part in passages(text)]
    fast = FastPipeline(capacity=1500)  # so that the caches overflow
    assert [*fast.trees(texts[:20]), *fast.trees(texts[20:])] == [list(read_sentences(doc)) for doc in nlp.pipe(texts)]


def test_short_texts_get_the_trees_of_a_run(parse):
    texts = [TALE, *PHRASES, ""]
    assert parse_short(texts, ParserOptions()) == parse(*texts)


def test_another_pipeline_is_taken_by_its_folder(parse):
    options = ParserOptions(parser_model=str(model_folder(DEFAULT_MODEL)))
    texts = [TALE, "THE KING DIED IN PARIS ON MONDAY.", "Employee #1 sustained injuries."]
    assert parse_short(texts, options) == parse(*texts)
    assert model_identity(options) == model_identity(ParserOptions())


@pytest.mark.parametrize(("language", "cause"), [("de", "not English"), ("en", "needs a tagger"), (None, "neither")])
def test_a_pipeline_that_cannot_serve_is_refused_with_the_cause(tmp_path, language, cause):
    if language:
        spacy.blank(language).to_disk(tmp_path)
    with pytest.raises(DcseError, match=cause):
        SpacyParser(str(tmp_path))


@pytest.mark.parametrize(
    ("text", "word", "tag", "label", "head"),
    [
        ("Employee #1 sustained serious injuries.", "Employee #1", "PROPN", "nsubj", "sustained"),
        ("The crane struck Employees # 1 and #2.", "#2", "PROPN", "conj", "Employees # 1"),
        ("Witness No. 3's car hit Vehicle 2.", "Vehicle 2", "PROPN", "obj", "hit"),
        ("She paid the worker 20 dollars.", "20", "NUM", "nummod", "dollars"),
        ("He entered a 6 ft. deep trench and slipped.", "slipped", "VERB", "conj", "entered"),
        ("The hall ended and we went out and waited.", "waited", "VERB", "conj", "went"),
        ("The family emigrated to escape the war.", "escape", "VERB", "advcl", "emigrated"),
        ("The family decided to escape.", "escape", "VERB", "xcomp", "decided"),
        ("She sold the farm in order to pay him.", "pay", "VERB", "advcl", "sold"),
        ("She knocked twice; nobody came.", "came", "VERB", "parataxis", "knocked"),
        ("It was late, he said.", "late", "ADJ", "ccomp", "said"),
        ("He stabs Saiga, and McStarley flees.", "McStarley", "PROPN", "nsubj", "flees"),
        ("Planted beans.", "beans", "NOUN", "obj", "Planted"),
        ("Lit the stove.", "stove", "NOUN", "obj", "Lit"),
    ],
)
def test_known_slips_are_mended(parse, text, word, tag, label, head):
    ((tree,),) = parse(text)
    place = tree.words.index(word)
    assert (tree.text, tree.upos[place], tree.deprels[place]) == (text, tag, label)
    assert tree.words[tree.heads[place]] == head


@pytest.mark.parametrize(
    ("labels", "tags"),
    [
        (
            "acl relcl advcl ccomp conj cc nsubj dobj agent xcomp aux compound amod prep pobj punct mark",
            "NNS NN NNP PRP VB VBD VBN VBZ VBG TO ,",
        ),
        ("conj cc ccomp", "NN VBD VB"),  # so few that the repairs of conjuncts meet every shape
    ],
)
def test_repairs_leave_a_tree_of_any_tree(labels, tags):
    rng = random.Random(0)
    words = "in order to , and he said used lit . returns who by".split()  # noqa: SIM905
    for _ in range(3000):
        size = rng.randint(1, 8)
        order, heads = rng.sample(range(size), size), [-1] * size
        for place in range(1, size):
            heads[order[place]] = rng.choice(order[:place])
        own = rng.choices(words, k=size) if rng.random() < 0.8 else words[:size]
        deprels = [rng.choice(labels.split()) if head >= 0 else "ROOT" for head in heads]
        penn = rng.choices(tags.split(), k=size)
        tree = mended(Sentence(own, own, [""] * size, penn, heads, deprels, [-1] * size, [True] * size))
        assert len(EditableTree(tree).top_down()) == size
        assert [head < 0 for head in tree.heads] == [label == "root" for label in tree.deprels]
        assert tree.heads.count(-1) == 1
        syntax = read_sentence(tree, english=True, whole=False).syntax
        assert len(EditableTree(replace(tree, heads=syntax.heads)).top_down()) == size


def test_the_model_loads_where_the_cache_cannot_be_written(nlp, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setattr(model, "cache_folder", lambda: tmp_path / "file")
    text = "The agent marked zzqxv and X."  # two of spaCy's own symbols, and a word without a vector
    np.testing.assert_array_equal(model.load_pipeline()(text).tensor, nlp(text).tensor)


def test_vectors_are_spacys_and_do_not_depend_on_the_batch_by_one_bit(nlp):
    def encode(docs):
        words = [tuple(row) for doc in docs for row in doc.to_array(EMBEDDED).tolist()]
        return Encoder(nlp, 100).encode(words, list(map(len, docs)))

    docs = [nlp(text) for text in [*PHRASES, *NEWS[:6]]]
    together = encode(docs)
    np.testing.assert_allclose(together, np.concatenate([doc.tensor for doc in docs]), atol=1e-4)
    np.testing.assert_array_equal(together, np.concatenate([encode([doc]) for doc in docs]))


def test_a_memo_computes_each_key_once_until_it_is_full():
    calls = []
    memo = Memo(lambda keys: calls.append(keys) or [key.upper() for key in keys], capacity=3)
    assert [memo(keys) for keys in ("aba", "bc", "cde", "a")] == [list("ABA"), list("BC"), list("CDE"), ["A"]]
    assert calls == [list("ab"), ["c"], list("de"), ["a"]]


def test_crossing_arcs_still_give_single_rooted_trees():
    doc = Doc(Vocab(), words=list("abcd"), heads=[0, 1, 0, 1], deps=["ROOT", "ROOT", "dobj", "dobj"])
    sentences = list(read_sentences(doc))
    assert [word for each in sentences for word in each.words] == list("abcd")
    for each in sentences:
        assert each.heads.count(-1) == 1
        assert all(-1 <= head < len(each.words) and head != word for word, head in enumerate(each.heads))


def test_a_novel_without_line_breaks_is_cut_between_sentences():
    novel = " ".join(f"On day {day} Mr. Brown of the U.S. Army walked home." for day in range(30_000))
    paragraphs, texts = zip(*passages(novel), strict=True)
    assert set(paragraphs) == {0}
    assert " ".join(texts) == novel
    assert all(len(text) <= MAX_CHARACTERS and text.endswith("home.") for text in texts)


@pytest.mark.parametrize(("unit", "joint"), [("word ", " "), ("x", "")])
def test_text_without_stops_is_cut_too(unit, joint):
    texts = [text for _, text in passages(unit * 12_000)]
    assert joint.join(texts) == (unit * 12_000).strip()
    assert max(map(len, texts)) <= MAX_CHARACTERS
