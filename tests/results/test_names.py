import pytest

from dcse_dist.results.names import Names

NEWS = [
    *[[("Tony Blair", "he"), ("Gordon Brown", "he")]] * 4,
    [("Mr Blair", None), ("Blair aide", None), ("Blair and Brown", "they")],
    [("Blair", None), ("Microsoft Corp.", "it")],
    [("Cherie Blair", "she"), ("Microsoft", "it"), ("Microsoft Network", "it")],
    [("Mrs. Blair", None), ("London", "it"), ("price", None)],
    [("Labour leader TONY BLAIR", "he"), ("Jack London", "he"), ("Vincent Price", "he")],
    [("José Mourinho", "he")],
    [("Mourinho", "he")],
]
NOVEL = [[("Mr. Bennet", "he"), ("Mrs. Bennet", "she"), ("Elizabeth Bennet", "she"), ("Elizabeth", "she")]]


def named(documents, text):
    rows = (
        {"doc_id": str(number), "name": name, "pronoun": pronoun}
        for number, actors in enumerate(documents)
        for name, pronoun in actors
    )
    return set(Names(rows).persons(text))


@pytest.mark.parametrize("text", ["Tony Blair", "Mr Blair", "mr. blair", "Blair", "Prime Minister Tony Blair", "Tony"])
def test_the_forms_of_a_name_are_one_actor(text):
    assert named(NEWS, text) == {"Tony Blair", "Mr Blair", "Blair", "Labour leader TONY BLAIR"}


@pytest.mark.parametrize(
    ("documents", "text", "names"),
    [
        (NEWS, "Mrs Blair", {"Mrs. Blair", "Cherie Blair"}),
        (NEWS, "Mr Brown", {"Gordon Brown"}),
        (NEWS, "microsoft", {"Microsoft", "Microsoft Corp."}),
        (NEWS, "London", {"London"}),
        (NEWS, "price", {"price"}),
        (NEWS, "Jose Mourinho", {"José Mourinho", "Mourinho"}),
        (NEWS, "aide", {"Blair aide"}),
        (NEWS, "Lionel Blair", set()),
        (NOVEL, "Mr Bennet", {"Mr. Bennet"}),
        (NOVEL, "Mrs Bennet", {"Mrs. Bennet"}),
        (NOVEL, "Elizabeth", {"Elizabeth", "Elizabeth Bennet"}),
        (NOVEL, "Bennet", {"Mr. Bennet", "Mrs. Bennet", "Elizabeth Bennet", "Elizabeth"}),
    ],
)
def test_others_who_share_a_word_stay_apart(documents, text, names):
    assert named(documents, text) == names
