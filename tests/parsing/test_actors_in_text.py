"""The resolver on parsed text. Words marked `word/a` share an actor exactly when their marks are equal."""

import re

import pytest

from dcse_dist.corpus.cleaning import clean_text
from dcse_dist.corpus.document import Document
from dcse_dist.parsing.coreference import resolve
from dcse_dist.parsing.coreference.quotes import quoted_words
from dcse_dist.parsing.spacy_parser.parser import SpacyParser

MARK = re.compile(r"/([a-z])\b")
ACTORS = [
    "Employee #1/a climbed. Employee #2/b held the rope for Coworker #1/c. Employee # 1/a slipped. He/a died.",
    "Employees #1/a and #2/b were welding. A beam struck Employee #2/b. Employee #1/a called for help.",
    "Patient A/a refused the drug. Nurse A/b called Patient B/c. Patient A/a died on Friday.",
    "Driver 1/a stopped. Vehicle 2/b struck Vehicle 1/c. It/b overturned. Driver 1/a fled.",
    "Witness No. 3/a entered the bank. She/a noticed a bag. Witness No. 4/b waited.",
    "A customer/a left their/a umbrella on the counter. They/a returned an hour later.",
    "Someone/a broke the window. They/a stole a laptop.",
    "Someone/a stole the keys. They/a left a note.",
    "A user/a reported a fault. They/a attached a log.",
    "My neighbour/a knocked at midnight. They/a borrowed a ladder.",
    "Robin/a packed their/a bag. They/a caught the early train.",
    "Morgan/a opened the shop. They/a counted the money.",
    "A student/a lost their/a pass. The porter/b gave them/a a new one. They/a thanked him/b.",
    "The patient/a said they/a felt dizzy. They/a sat down.",
    "The teacher/a called the twins/b. They/b ran inside.",
    "A customer/a bought two lamps/b. They/b were broken.",
    "The soldier/a went to the inn, where he/a rested. They/b gave him/a bread.",
    "The tailor/a met a giant/b. They/c crossed the river.",
    "The committee/a met on Friday. They/a rejected the plan.",
    "A group/a of hikers reached the hut. They/a lit a fire.",
    '"We/a recalled the toys in June," the retailer/a said. It/a refunded every buyer.',
    '"We/a closed the plant," Norvell Ltd/a said.',
    '"We/a crossed the river," the guide/b said.',
    "— Where is the key? asked Molly/a.\n\n— I/b dropped it, said Hugh/b.\n\n— You/b owe me/a a key.",
    "— Yes, said Hugh/a. I/a sold the horse.\n\nHe/a sat down. I/b watched him/a.",
    "– I/a waited – said Ada/a – and I/a wept.",
    "'I/a didn't touch the boys' supper. I/a fed the dog,' said Ada/a. She/a left.",
    "‘I/a buried it,’ Tom/a said. ‘I/a’m sorry.’\n\n‘You/a lied,’ said Mary/b.",
]
SPEECH = [  # the words that are spoken are expected in capitals
    ("— I sold the horse, he said.\n\nHe sat down.", "I SOLD THE HORSE he said he sat down"),
    ("— Go home! cried Ann. She shut the door.", "GO HOME cried ann she shut the door"),
    ("— Well, Tom said, I tried.\n\n— He left early.", "WELL tom said I TRIED HE LEFT EARLY"),
    ("We did this:\n\n- I sold the horse.\n\n- He left early.", "we did this i sold the horse he left early"),
    ("Jack took the girls' coats. He hung them up.", "jack took the girls coats he hung them up"),
]


@pytest.fixture(scope="module")
def parse():
    parser = SpacyParser(for_few_words=True)
    return lambda text: parser.parse([Document("", "", clean_text(text))])[0]


@pytest.mark.parametrize("text", ACTORS)
def test_who_is_who(parse, text):
    sentences = parse(MARK.sub("", text))
    resolve(sentences)
    letters, actor_at = 0, {}
    for sentence in sentences:
        for word, actor in zip(sentence.words, sentence.entities, strict=True):
            actor_at.setdefault(letters := letters + sum(map(str.isalnum, word)), actor)
    mark_of, marks = {-1: "none"}, list(MARK.finditer(text))
    actors = [actor_at[sum(map(str.isalnum, MARK.sub("", text[: mark.start()])))] for mark in marks]
    found = [mark_of.setdefault(actor, mark[1]) for actor, mark in zip(actors, marks, strict=True)]
    assert found == [mark[1] for mark in marks]
    assert len(set(mark_of.values())) == len(mark_of), "one mark has several actors"


@pytest.mark.parametrize(("text", "expected"), SPEECH)
def test_what_is_spoken(parse, text, expected):
    sentences = parse(text)
    words = zip((word for sentence in sentences for word in sentence.words), quoted_words(sentences), strict=False)
    found = " ".join(word.upper() if is_spoken else word.lower() for word, is_spoken in words if word.isalpha())
    assert found == expected
