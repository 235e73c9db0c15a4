import json

import pytest

from dcse_dist.cli.main import main
from dcse_dist.cli.summary import print_rules
from dcse_dist.cli.terminal import printable
from dcse_dist.runtime.store.folder import Folder
from tests.finished import HOSTILE


def test_a_query_prints_support_and_an_example_under_headings_that_say_what_they_are(finished, capsys):
    assert main(["query", str(finished.run), "he fought", "--preceding", "--top", "30", "--json"]) == 0
    reply = json.loads(capsys.readouterr().out)
    assert (reply["event"], reply["preceding"]) == ("X fight", True)
    first = reply["answers"][0]

    assert main(["query", str(finished.run), "he fought", "--preceding", "--top", "30"]) == 0
    text = capsys.readouterr().out
    assert f"{first['n_happened']} {first['x_phrase']} [{first['x_event']}]" in text
    assert "[fought]" in text
    assert text.index("That happened") < text.index("Attested") < text.index("What came before here")


def test_no_control_character_of_the_corpus_reaches_the_terminal(finished, capsys):
    assert HOSTILE in "".join(Folder.at(finished.run).read_table("rules/00000.parquet")["x_event"].to_pylist())
    for show in (
        lambda: print_rules(Folder.at(finished.run), top=100),
        lambda: main(["query", str(finished.run), "he sang", "--preceding"]),
        lambda: main(["query", str(finished.run), "he sang", "--preceding", "--json"]),
    ):
        show()
        text = capsys.readouterr().out
        assert "harp.png" in text
        assert text.replace("\n", "").isprintable()


def test_escape_sequences_are_disarmed_and_letters_stay():
    assert printable("Zoë\x1b[2J\x9b1m\x07 left\r\nBesançon") == "Zoë[2J1m left Besançon"


@pytest.mark.parametrize("words", [[""], ["X"], ["he fell " * 20], ["he fell", "--top", "0"]])
def test_a_query_that_asks_nothing_is_bad_usage(finished, words, capsys):
    assert main(["query", str(finished.run), *words]) == 2
    assert capsys.readouterr().out == ""
