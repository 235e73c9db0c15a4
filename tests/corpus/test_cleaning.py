import pytest

from dcse_dist.corpus.cleaning import clean_text
from dcse_dist.corpus.dates import iso_date

CLEAN = '"Zoë didn\'t go--not yet," he said...'


@pytest.mark.parametrize(
    "text",
    [
        "“Zoë didn’t go—not yet,” he said…",
        "``Zoe\u0308 didn`t go--not yet,'' he said...",
        '"ZoÃ« didn\'t go--not\u00a0yet,"\r\nhe said...\0',
        "&quot;Zo&euml; didn&#39;t go--_not_ <em>yet</em>,&quot; he\tsaid...",
        '\x1b[31m"Zoë didn\'t go--not yet,"\x1b[0m he sa\u00adid...\ud800',
    ],
)
def test_spellings_of_one_text_agree(text):
    assert clean_text(text) == CLEAN


def test_a_paragraph_a_line_stays_so_and_its_heading_apart():
    assert clean_text("The Hen\nShe hid.\nThe fox left.") == "The Hen\n\nShe hid.\n\nThe fox left."


def test_a_full_line_that_ends_a_sentence_does_not_end_a_wrapped_paragraph():
    lines = [
        "The miller had three sons, and the youngest of",
        "them was thought a fool by all in the village.",
        "One day he went to the forest, where he met old",
        "Mother Holm.",
        "She asked him for some of his bread, and this",
        "he gave her.",
    ]
    assert clean_text("\n".join(lines)) == " ".join(lines[:4]) + "\n\n" + " ".join(lines[4:])


def test_text_that_only_resembles_markup_is_kept():
    text = "Barnes <B> and AT&T rose; a_b_c is < 3 and R&D; fell."
    assert clean_text(text) == text


@pytest.mark.parametrize(
    "value",
    [
        "1997-03-25T10:00Z",
        "1997/3/25",
        19970325,
        "25.03.97",
        "3/25/1997",
        "25-MAR-1997",
        "March 25, 1997",
        35514,
    ],
)
def test_spellings_of_one_date_agree(value):
    assert iso_date(value) == "1997-03-25"


@pytest.mark.parametrize("value", [None, "n/a", 1997, "1997-13-01", "March 1997", "199703"])
def test_what_is_not_a_full_date_gives_none(value):
    assert iso_date(value) is None
