import pytest

from dcse_dist.events.english.inflection import participle, third_person
from dcse_dist.events.phrases import phrase


@pytest.mark.parametrize(
    ("verb", "slot", "labels", "parents", "expected"),
    [
        ("arrest", "object", ["arrest X"], [-1], "X is arrested"),
        ("fall", "subject", ["X fall", "ill"], [-1, 0], "X falls ill"),
        ("sign", "subject", ["X not sign"], [-1], "X does not sign"),
        ("die", "subject", ["X nearly die"], [-1], "X nearly dies"),
        ("pay", "object", ["not pay X back", ""], [-1, 0], "X is not paid back"),
        ("look", "object", ["look after X"], [-1], "X is looked after"),
        ("carry", "object", ["old", "giant", "carry X off"], [1, 2, -1], "old giant carries X off"),
        ("catch", "object", ["police", "not catch X"], [1, -1], "police do not catch X"),
        ("let", "object", ["let X", "go"], [-1, 0], "someone lets X go"),
        ("bear", "object", ["X be born", "in", "cork"], [-1, 2, 0], "X is born in cork"),
        ("ill", "subject", ["X not be ill"], [-1], "X is not ill"),
        ("tired", "subject", ["X be", "tired"], [1, -1], "X is tired"),
        ("elect", "object", ["re-elect X"], [-1], "X is re-elected"),
        ("die", "subject", ["king", "die"], [1, -1], "king dies"),
        ("", "", ["milk", "bread"], [-1, -1], "milk bread"),
    ],
)
def test_a_subtree_reads_as_plain_english(verb, slot, labels, parents, expected):
    assert phrase(verb, slot, labels, parents) == expected


@pytest.mark.parametrize(
    "forms",
    ["stab stabs stabbed", "marry marries married", "admit admits admitted", "visit visits visited", "go goes gone",
     "offer offers offered", "refer refers referred", "forget forgets forgotten", "free frees freed",
     "overtake overtakes overtaken", "fix fixes fixed", "limit limits limited", "jail jails jailed"],
)  # fmt: skip
def test_verbs_are_inflected(forms):
    verb, *expected = forms.split()
    assert [third_person(verb), participle(verb)] == expected
