"""Documents as people have them give the text that the same sentences give as a clean file."""

import json

import pytest

from dcse_dist.corpus.document import Skipped, Unreadable
from dcse_dist.corpus.files import find_files
from dcse_dist.corpus.read import ReadOptions, read_file
from tests.corpus.samples import CASES, WORD, docx, epub, pdf, read, texts, zipped

ANSWERS = {  # | stands between paragraphs
    "bare_xml": ["Agnes lit the lamp. She did not close the shutters.|She watched the road."],
    "docx": ["The Shop|Harriet opened a shop. She did not hire a clerk.|She retired in June."],
    "eml": ["Peter visited the café on Monday. He drained the boiler and then he replaced the valve."],
    "epub": ["Chapter One|Martha rowed across the lake. She did not tie the boat.|She knocked at the door."],
    "footnotes": [
        "Edward read the treaty in May. He did not sign it. He never paid the tribute. "
        "He left the capital by the A40 and died in exile."
    ],
    "html": [
        "Rescue at the weir|Daniel heard a shout near the weir on Friday evening. He did not wait for help.|"
        "He jumped into the river and rescued a spaniel. He received a medal from the town's mayor."
    ],
    "hyphens": [
        "In the spring of that year Edith purchased a cottage by the river. She repaired the roof with the help of a "
        "well-known builder, and in June she invited her sister to the house."
    ],
    "lines": [
        "Colin bought a kite. He lost it in a tree.",
        "A nurse missed her train. She walked to the clinic.",
        "Beatrice knitted a scarf. She wore it all winter.",
    ],
    "long_s": [
        "The sailor sold his chest at Bristol. He walked to the coast, and slept in a stable. "
        "He never saw his sister again. He has lost his ship."
    ],
    "mac_roman": [
        'Renée opened a café in Orléans. She didn\'t hire a cook. "The soup is mine," she said. '
        "She closed it in May -- it was her fiancé's idea."
    ],
    "markdown": [
        "A wet week|Alice rented a canoe. She did not pack a tent.|She paddled to the island.|She slept in a hut."
    ],
    "mbox": [
        "Jane borrowed the ladder. She cleaned the gutters.",
        "Mark fetched the ladder on Sunday. He pruned the pear tree.",
    ],
    "pdf": [
        "Eleanor boarded the night train at Perth with two heavy cases. She shared a compartment with a doctor, "
        "and she did not sleep at all. She reached London at seven and hailed a cab."
    ],
    "r_row_names": [
        "Anna wrote a play. She staged it.",
        "Paul bought a drum. He joined a band.",
        "Lucy found a wallet. She returned it.",
        "James caught a trout. He cooked it.",
    ],
    "reddit": ["I dropped my phone. I cracked the screen.", "My sister adopted a greyhound. She bought a bigger sofa."],
    "running_heads": [
        "Simon reached the canal at dawn and opened the upper gate. He waited for an hour in the rain, but he did not "
        "see the barge. He walked along the towpath to the next village and asked the way at the inn. There he hired a "
        "pony from the landlord. He rode as far as the old bridge, and under the second arch he found the barge at "
        "last. He climbed aboard and woke the crew."
    ],
    "shift_jis": [
        "Naomi visited Kyoto (京都) in April. She didn't find the temple. \"It's closed,\" a monk said. "
        "She bought green tea (お茶) and returned to the station."
    ],
    "speakers": [
        "INTERVIEWER: What happened after the flood?|MARY: I sold the farm. I moved to Leeds.|INTERVIEWER: And you, "
        "Tom?|TOM: I joined the navy. I never returned.|Q: Was that in the spring?|MARY: Yes. I opened a bakery that "
        "April."
    ],
    "tei": ["Jacob opened the sluice. He did not stop the wheel.|He flooded the meadow."],
    "tsv_escapes": [
        "Oliver missed the bus.|He did not call the office.|He walked to work.",
        "Alison baked a pie. She burned the crust.",
    ],
}
OPTIONS = {"lines": ReadOptions(separator="\\n"), "reddit": ReadOptions(text_column="body")}


def read_case(name):
    files = find_files([str(CASES / name)])
    return [item for path in files for item in read_file(path, OPTIONS.get(name, ReadOptions()))]


@pytest.mark.parametrize("name", ANSWERS)
def test_each_case_gives_its_clean_text(name):
    assert [text.replace("\n\n", "|") for text in texts(read_case(name))] == ANSWERS[name]


def test_the_cases_have_their_dates_and_fields():
    dates = [item.date for name in ("eml", "mbox", "two_digit_years") for item in read_case(name)]
    assert dates == ["2019-03-05", "2020-06-06", "2020-06-08", "1958-04-23", "1964-09-17"]
    assert read_case("r_row_names")[2].metadata["town"] == "Bath"
    assert read_case("reddit").count(Skipped("deleted text")) == 2


ONE, TWO = "Ada bought a boat in the spring, but she did not", " repair the mast before the storm."
LAST = "She sold the wreck."
CORE = "<about><title>The Boat</title><creator>Bo Lind</creator><{0}>1901-02-03</{0}></about>"
SAVED = {
    "a.pdf": pdf(
        [["THE BOAT", f"{ONE}^1", "~1 So her brother says.", "7"], ["THE BOAT", TWO.strip(), LAST, "8"]],
        "/Title(The Boat)/Author(Bo Lind)/CreationDate(D:19010203)",
    ),
    "a.docx": docx(
        f'<w:p><w:r><w:t>{ONE}</w:t></w:r><w:r><w:footnoteReference w:id="1"/></w:r>'
        "<w:del><w:r><w:delText>ever</w:delText></w:r></w:del>"
        f"<w:ins><w:r><w:t>{TWO}</w:t></w:r></w:ins></w:p><w:p><w:r><w:t>{LAST}</w:t></w:r></w:p>",
        {
            "docProps/core.xml": CORE.format("created"),
            "word/footnotes.xml": f'<w:footnotes xmlns:w="{WORD}"><w:footnote w:id="1"><w:p><w:r>'
            "<w:t>So her brother says.</w:t></w:r></w:p></w:footnote></w:footnotes>",
        },
    ),
    "a.epub": epub(
        [f'<p>{ONE}<a epub:type="noteref" href="#n">1</a>{TWO}</p><aside>So he says.</aside>', f"<p>{LAST}</p>"],
        CORE.format("date"),
    ),
    "a.html": '<html><head><title>The Boat</title><meta name="author" content="Bo Lind"><meta name="date" '
    'content="2001-02-03"></head><body><nav><a href="/">Home</a></nav>'
    f"<article><p>{ONE}<sup>1</sup>{TWO}</p><p>{LAST}</p></article><footer>Write to us.</footer></body></html>",
    "a.xml": '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>The Boat</title><author>Bo Lind</author>'
    '<sourceDesc><date when="1901-02-03"/></sourceDesc></teiHeader>'
    f"<text><body><p>{ONE}<note>So he says.</note>{TWO}</p><p>{LAST}</p></body></text></TEI>",
    "a.md": f"---\ntitle: The Boat\nauthor: Bo Lind\ndate: 1901-02-03\n---\n{ONE}[^a]\n{TWO}\n\n*{LAST}*\n\n[^a]: So.",
    "a.eml": "From: Bo Lind <bo@example.org>\nSubject: The Boat\nDate: 3 Feb 1901 10:00 +0000\nContent-Type: text/html"
    f"\n\n<p>{ONE}{TWO}</p><p>{LAST}</p><div>On 1 Feb 1901, Al wrote:</div><blockquote>Did she?</blockquote>",
}


def test_one_story_reads_alike_in_every_format_and_inside_an_archive(tmp_path):
    documents = read(tmp_path, zipped(SAVED), "all.zip")
    assert {document.name: document.text for document in documents} == dict.fromkeys(SAVED, f"{ONE}{TWO}\n\n{LAST}")
    found = {(one.metadata["title"], one.metadata["author"], one.date[2:]) for one in documents}
    assert found == {("The Boat", "Bo Lind", "01-02-03")}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf([[], []]), "run OCR first"),
        ("cut.pdf", b"%PDF-1.4\n1 0 obj", "PDF is truncated or damaged"),
        ("cut.docx", SAVED["a.docx"][:-30], "Word file is truncated or damaged"),
        ("cut.xml", SAVED["a.xml"][:-9], "not well-formed"),
    ],
)
def test_a_file_without_a_text_names_the_cause(tmp_path, name, content, cause):
    (item,) = read(tmp_path, content, name)
    assert isinstance(item, Unreadable) and cause in item.reason


def test_nothing_that_a_file_links_to_is_read(tmp_path):
    (other := tmp_path / "other.txt").write_text("He hid the key.")
    content = f'<!DOCTYPE story [<!ENTITY other SYSTEM "{other.as_uri()}">]><story><p>She left. &other;</p></story>'
    (text,) = texts(read(tmp_path, content, "a.xml"))
    assert text.startswith("She left.") and "key" not in text


@pytest.mark.parametrize(("tag", "documents"), [("story", 2), ("NEWS", 2), ("chapter", 1), ("div", 1)])
def test_xml_is_cut_at_records_but_not_at_chapters(tmp_path, tag, documents):
    content = f"<all><{tag}><p>She left.</p></{tag}><{tag}><p>He stayed.</p></{tag}></all>"
    found = texts(read(tmp_path, content, "a.xml"))
    assert (len(found), "\n\n".join(found)) == (documents, "She left.\n\nHe stayed.")


@pytest.mark.parametrize(
    "rest",
    [
        "On Mon, 4 Mar 2019 at 10:00, Al <al@example.org>\nwrote:\n> He stayed.",
        "-----Original Message-----\nFrom: Al\n\nHe stayed.",
        "From: Al\nSent: Monday\n\nHe stayed.",
        "-- \nBo sells boats.",
    ],
)
def test_a_mail_is_its_senders_own_words(tmp_path, rest):
    assert texts(read(tmp_path, f"From: bo@example.org\n\nShe left.\n\n{rest}", "a.eml")) == ["She left."]


def test_the_parts_of_a_saved_page_are_left_out(tmp_path):
    (tmp_path / "page.html").touch()
    for folder in ("page_files", "case_files"):
        (tmp_path / folder).mkdir()
    assert read(tmp_path, b"\x89PNG", "page_files/logo.png") == [Skipped("documentation file")]
    assert texts(read(tmp_path, "She left.", "case_files/a.txt")) == ["She left."]


def test_a_reddit_post_is_read_without_options_or_what_it_quotes(tmp_path):
    post = {
        "subreddit": "a",
        "created_utc": "1620000000",
        "selftext": "&gt; He stayed.\n\nI [left](https://example.org).",
    }
    (document,) = read(tmp_path, json.dumps(post))
    assert (document.text, document.date) == ("I left.", "2021-05-03")


def test_lines_that_stand_alone_are_not_silently_one_document(tmp_path):
    lines = "\r\n".join(ANSWERS["lines"])
    assert "--separator '\\n'" in read(tmp_path, lines)[0].warning
    assert texts(read(tmp_path, lines, separator="\\n")) == ANSWERS["lines"]
    assert not read(tmp_path, "Colin bought a kite in May.\nHe lost it in a tree.\nThen he went home again.")[0].warning


def test_a_windows_path_in_tsv_is_no_escape(tmp_path):
    assert texts(read(tmp_path, "id\ttext\n1\tHe saved C:\\new\\tale.", "a.tsv")) == ["He saved C:\\new\\tale."]
