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


@pytest.mark.parametrize(
    "text",
    [
        "It ran on arm64 in 1990, and arm64 sold well.",
        "See vol.2 of the B52 papers, page4 and room12 too.",
        "The plot of 40 m² cost 1.5 million [sic].",
        "He spoke on the28 th, and walked about1 000 ft.",
    ],
)
def test_numbers_that_are_no_footnote_marks_stay(text):
    assert clean_text(text) == text


def test_a_texts_own_spelling_decides_on_a_hyphen():
    assert clean_text("They co-operate, as we co-\noperate.") == "They co-operate, as we co-operate."
    assert clean_text("The Anglo-\nSaxon met Thistle-\nthwaite.") == "The Anglo-Saxon met Thistlethwaite."


@pytest.mark.parametrize("furniture", ["{}   THE CANAL", "The Canal {}", "- {} -", "Page {} of 90"])
@pytest.mark.parametrize("feed", ["\f", "\n"])
def test_a_sentence_goes_on_over_a_head_and_a_number(furniture, feed):
    verbs = ("walked", "rode", "sailed", "ran")
    pages = [
        f"stop there, and so he {verb} along the towpath\nto the next village, where he {verb} and did not"
        for verb in verbs
    ]
    text = "".join(f"{furniture.format(number)}\n{page}\n{feed}" for number, page in enumerate(pages, 41))
    assert clean_text(text).split() == " ".join(pages).split() and "\n" not in clean_text(text)


def test_the_numbers_of_chapters_stay():
    text = "\n\n".join(f"{number}\n\n{'He walked on and on. ' * 9}He slept." for number in range(1, 6))
    assert clean_text(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "Q: Where did you go after the war was over and\nJohn had left you?\nA: To Leeds\nQ: Why?",
        "Q:\nWhere did you go after the war was over and John had left you?\n\nA:\tTo Leeds\n\nQ:\n\nWhy?",
        "  Q. Where did you go after the war was over and John had left you?\n  A. To Leeds\n  Q. Why?",
    ],
)
def test_a_turn_is_a_paragraph_that_starts_with_its_label(text):
    turns = ["Q: Where did you go after the war was over and John had left you?", "A: To Leeds", "Q: Why?"]
    assert clean_text(text).split("\n\n") == turns
