import json

import pytest

from dcse_dist.corpus.parsed.conllu import PART_SENTENCES
from dcse_dist.corpus.read import ReadOptions, read_file
from dcse_dist.errors import InputError
from tests.corpus import samples
from tests.corpus.samples import COREFUD, STANZA, check_item, conllu, read, rejects, texts

PLAIN = conllu("1 Run run VERB _ _ 0 root _ _\n\n")
CORENLP = {
    "annotated gigaword": samples.ANNOTATED_GIGAWORD,
    "xml": samples.CORENLP_XML,
    "json": json.dumps(samples.corenlp_json(), indent=2),
    "old json": json.dumps(samples.corenlp_json()).replace("basicDependencies", "basic-dependencies"),
}


@pytest.mark.parametrize("dialect", CORENLP)
def test_corenlp_dialects_give_the_same_trees_and_chains(tmp_path, dialect):
    (document,) = read(tmp_path, CORENLP[dialect])
    first, second = document.sentences
    assert document.text == "Ann's dog barked. It slept."
    assert first.heads == [2, 0, 3, -1, 3]
    assert first.deprels == ["poss", "possessive", "nsubj", "root", "punct"]
    assert (second.lemmas, second.xpos) == (["it", "sleep", "."], ["PRP", "VBD", "."])
    assert (first.entities, second.entities) == ([-1, -1, 0, -1, -1], [0, -1, -1])
    assert document.has_coreference


def test_corenlp_without_coreference_says_so(tmp_path):
    (document,) = read(tmp_path, json.dumps({"sentences": samples.corenlp_json()["sentences"]}))
    assert not document.has_coreference


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("</tokens>", "", "not well-formed XML"),
        ("<governor> 4 ", "<governor> 44 ", "head lies outside"),
        ("<end>4", "<end>9", "mention lies outside"),
        ("<end>4", "<end>four", "<end> in <mention>"),
        ("basic-", "collapsed-", "no basic dependencies"),
        ("<sentences>", "<a>" * 1000, "nested deeper"),
    ],
)
def test_a_broken_annotated_document_costs_no_other(tmp_path, old, new, reason):
    broken, sound = read(tmp_path, samples.ANNOTATED_DOC.replace(old, new) + samples.ANNOTATED_DOC)
    assert reason in broken.reason
    assert (sound.name, sound.date) == ("AFP_ENG_20010203.0004", "2001-02-03")


@pytest.mark.parametrize("is_external", [False, True])
def test_declared_entities_are_never_expanded(tmp_path, is_external):
    (tmp_path / "word.txt").write_text("cat")
    value = f'SYSTEM "{(tmp_path / "word.txt").as_uri()}"' if is_external else '"cat"'
    content = samples.CORENLP_XML.replace("<root>", f"<!DOCTYPE root [<!ENTITY pet {value}>]><root>")
    (item,) = read(tmp_path, content.replace("dog", "&pet;"))
    assert item.reason == "not well-formed XML: undefined entity"


def test_corefud_marks_the_heads_of_nested_mentions(tmp_path):
    (document,) = read(tmp_path, COREFUD)
    first, second = document.sentences
    assert (document.name, document.text) == ("dog", "Ann's dog barked.\n\nIt slept")
    assert (first.entities, second.entities) == ([1, -1, 0, -1, -1], [0, -1])
    assert second.lemmas == ["it", "sleep"]


def test_a_shared_head_stands_for_the_shorter_mention(tmp_path):
    content = conllu("""\
1 Ann _ _ _ _ 0 root _ Entity=(both(ann)
2 and _ _ _ _ 3 cc _ _
3 Bo _ _ _ _ 1 conj _ Entity=both)

1 She _ _ _ _ 0 root _ Entity=(ann)
""")
    first, second = read(tmp_path, content)[0].sentences
    assert first.entities[0] == second.entities[0] != -1


def test_joined_stanza_documents_keep_their_chains_apart(tmp_path):
    documents = read(tmp_path, STANZA * 2)
    assert texts(documents) == ["The hen hid. She slept"] * 2
    assert [sentence.entities for sentence in documents[1].sentences] == [[-1, 0, -1, -1], [0, -1]]


def test_conllu_without_document_marks_is_cut_into_parts(tmp_path):
    documents = read(tmp_path, PLAIN * (2 * PART_SENTENCES + 1))
    assert [len(document.sentences) for document in documents] == [PART_SENTENCES, PART_SENTENCES, 1]
    assert len({document.name for document in documents}) == 3
    assert not documents[0].has_coreference


def test_a_marked_document_stays_whole(tmp_path):
    assert len(read(tmp_path, "# newdoc\n" + PLAIN * (PART_SENTENCES + 1))) == 1


def test_a_broken_sentence_costs_no_other(tmp_path):
    items = read(tmp_path, PLAIN + "1\tCut\tcut\n\n" + PLAIN)
    assert rejects(items) == [("line 3", "line 3 has 3 tab-separated columns, not 10")]
    assert texts(items) == ["Run Run"]


def test_conllu_with_dummy_heads_is_not_a_parse(tmp_path):
    with pytest.raises(InputError, match=r"not a dependency parse.*depparse"):
        read(tmp_path, conllu("1 She _ _ _ _ 0 _ _ _\n2 ran _ _ _ _ 1 _ _ _\n"))


@pytest.mark.parametrize("pattern", ["gum/GUM_fiction_*", "formats/corenlp/*.xml"])
def test_real_parses_are_read_with_their_chains(shared, pattern):
    paths = sorted(shared.glob(pattern))
    assert paths
    for path in paths:
        (document,) = read_file(str(path), ReadOptions())
        check_item(document)
        assert max(max(sentence.entities) for sentence in document.sentences) > 5


def test_stanzas_first_sentence_number_leaves_the_cut_on(tmp_path):
    content = "".join(f"# sent_id = {number}\n{PLAIN}" for number in range(2 * PART_SENTENCES + 1))
    assert [document.n_records for document in read(tmp_path, content)] == [PART_SENTENCES, PART_SENTENCES, 1]


def test_stanzas_texts_are_told_apart_by_their_offsets(tmp_path):
    sentence = "# sent_id = {}\n" + conllu("1 Run run VERB _ _ 0 root _ start_char={}|end_char=99\n\n")
    content = "".join(sentence.format(*place) for place in enumerate([0, 4, 0, 0, 4, 8, 1]))
    assert [len(document.sentences) for document in read(tmp_path, content)] == [2, 1, 3, 1]
