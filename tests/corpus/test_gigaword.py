import gzip

from dcse_dist.corpus.document import Skipped
from dcse_dist.corpus.files import find_files
from dcse_dist.corpus.read import ReadOptions, read_file
from tests.corpus.samples import GIGAWORD, read, rejects, texts


def test_stories_come_without_headings_or_newsroom_marks(tmp_path):
    first, advisory, without_p = read(tmp_path, GIGAWORD)
    assert first.text == (
        "A ferry of Holm & Sons ran aground, the well-known line said.\n\n"
        '"We were lucky," the mate said -- twice -- at help@holm.'
    )
    assert (first.name, first.date) == ("NYT_ENG_19940701.0001", "1994-07-01")
    assert advisory == Skipped("document type advis")
    assert without_p.text == "The tide rose in the night and lifted the ferry off the rocks.\n\nIt sailed at dawn."
    assert (without_p.date, without_p.location) == ("1994-12-31", "line 31")


def test_other_types_can_be_asked_for(tmp_path):
    assert texts(read(tmp_path, GIGAWORD, doc_types=("advis",))) == ["Editors: a photo follows."]


def test_stray_bytes_cost_nothing(tmp_path):
    content = b"\x00\xff" + GIGAWORD.encode().replace(b"ferry", b"fer\x81\x02ry")
    assert read(tmp_path, content) == read(tmp_path, GIGAWORD)


def test_unclosed_documents_are_rejected_alone(tmp_path):
    items = read(tmp_path, GIGAWORD.replace("</DOC>", "", 1) + GIGAWORD[:200])
    assert len(texts(items)) == 1
    assert rejects(items) == [
        ("line 1", "<DOC> is not closed before the next one"),
        ("line 38", "the file is truncated: <DOC> is not closed"),
    ]


def read_folder(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return [item for path in find_files([str(folder)]) for item in read_file(path, ReadOptions())]


def test_the_ldc_folder_gives_only_its_data(tmp_path):
    documentation = {
        "index.html": "<html>About.</html>",
        "docs/0readme.txt": GIGAWORD,
        "docs/stats/counts.tab": "source\tdocs\nnyt\t3\napw\t4\n",
        "dtd/gigaword_e.dtd": "<!ELEMENT DOC - - (TEXT)>",
    }
    items = read_folder(tmp_path, {**documentation, "data/nyt_eng/nyt_eng_199407.gz": GIGAWORD})
    assert len(texts(items)) == 2
    assert items.count(Skipped("documentation file")) == 4


def test_a_users_own_docs_folder_is_read(tmp_path):
    assert texts(read_folder(tmp_path, {"docs/tale.txt": "She left."})) == ["She left."]
