import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from dcse_dist.corpus.document import Document
from dcse_dist.parsing.passages import MAX_CHARACTERS, passages
from dcse_dist.parsing.spacy_parser import SpacyParser, read_sentences

TALE = "The miller didn't  sleep.\nHe\u00a0rose.\n\n \n\n“Who goes there?” he cried, and lit the lamp."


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
    assert (first.upos[4], first.xpos[4], first.deprels[3]) == ("VERB", "VB", "neg")
    assert (first.paragraph, sentences[-1].paragraph) == (0, 2)
    assert all(word.strip() for each in sentences for word in each.words)


def test_a_document_does_not_depend_on_its_neighbours(parse):
    texts = [TALE, "", "Stop", "Shares fell 3% on Monday; traders who had bought them sold. " * 30, "Go on"]
    assert parse(*texts) == [parse(text)[0] for text in texts] == parse(*texts[::-1])[::-1]


def test_crossing_arcs_still_give_single_rooted_trees():
    doc = Doc(Vocab(), words=list("abcd"), heads=[0, 1, 0, 1], deps=["ROOT", "ROOT", "dobj", "dobj"])
    sentences = list(read_sentences(doc, 0))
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
