import csv
import io
import json
import textwrap

import fsspec
from hypothesis import given, settings
from hypothesis import strategies as st

from dcse_dist.corpus.cleaning import clean_text
from dcse_dist.corpus.elements import split_elements
from dcse_dist.corpus.read import ReadOptions, read_file
from dcse_dist.corpus.streams import split_lines
from dcse_dist.corpus.trees import Token, build_document, build_sentence
from tests.corpus.fuzz_readers import check_bytes, seeds
from tests.corpus.samples import GIGAWORD, check_item, texts

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)
prose = st.text('ab Zé.,;"\t\n|', max_size=30).map(lambda text: f"So {text}")


@settings(seeded, max_examples=300)
@given(st.sampled_from(seeds()), st.data())
def test_damaged_files_never_crash_a_reader(content, data):
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content)))
        patch = data.draw(st.binary(max_size=3) | st.sampled_from([b"\n", b"\t", b'"', b"0", b"9", b"<"]))
        content = content[:at] + patch + content[at + data.draw(st.sampled_from([0, 1, 20, 9999])) :]
    check_bytes(content)


@seeded
@given(st.lists(prose, min_size=1, max_size=5), st.sampled_from(",;\t|"), st.sampled_from(["utf-16", "cp1252"]))
def test_csv_and_json_give_the_cleaned_texts(originals, delimiter, encoding):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([("id", "text"), *enumerate(originals)])
    records = [{"text": text} for text in originals]
    for name, content in [
        ("a.csv", table.getvalue()),
        ("a.json", json.dumps(records, indent=1)),
        ("a.jsonl", "\n".join(map(json.dumps, records))),
    ]:
        fsspec.filesystem("memory").pipe(f"/round/{name}", content.encode(encoding))
        assert texts(read_file(f"memory://round/{name}", ReadOptions())) == list(map(clean_text, originals))


@seeded
@given(st.lists(st.lists(st.text("abc", min_size=1, max_size=9), min_size=1), min_size=2), st.integers(45, 100))
def test_wrapping_paragraphs_changes_nothing(words, width):
    paragraphs = [" ".join(paragraph) + "." for paragraph in words]
    assert clean_text("\n\n".join(textwrap.fill(text, width) for text in paragraphs)) == "\n\n".join(paragraphs)


@seeded
@given(st.integers(1, 200))
def test_where_chunks_end_changes_nothing(size):
    chunks = [GIGAWORD[at : at + size] for at in range(0, len(GIGAWORD), size)]
    assert list(split_elements(chunks, "DOC", 1000)) == list(split_elements([GIGAWORD], "DOC", 1000))
    assert list(split_lines(chunks, 1000)) == GIGAWORD.splitlines()


@seeded
@given(st.lists(st.none() | st.integers(-1, 5), min_size=6, max_size=6))
def test_any_heads_become_a_tree(heads):
    sentence = build_sentence([Token("w", head=head, deprel="dep") for head in heads])
    check_item(build_document("name", "line 1", [sentence], None))
