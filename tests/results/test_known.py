import subprocess
import sys

import pytest

from dcse_dist.results.models import Models
from dcse_dist.results.question import Asked
from dcse_dist.runtime.store.folder import Folder

DEEDS = """fell ill, fell asleep, fell in love, opened the door, shut the door, knocked at the door, rang the bell,
mounted a horse, rode away, went to bed, sat down, stood up, took a seat, lit a candle, wrote a letter, read the letter,
burst into tears, shook hands, died, wept, laughed, slept, woke, ate, drank, fled, hid, knelt, prayed, married, fainted,
swam, sailed, landed, fought, won, lost, stole, paid, saw, found, lay, felt, left, rose, was arrested, was killed,
was wounded, was buried, was invited, was caught, was released, was sent to prison, was ill, was tired, was married,
is arrested, falls ill, opens a door, dies, weeps, goes to bed, fall ill, did not sleep, began to weep, kissed her"""


@pytest.fixture(scope="module", params=["builtin:fiction", "builtin:general"])
def models(request):
    return Models(Folder.at(request.param), None, print)


def test_without_the_parser_an_event_is_read_as_the_parser_reads_it(models):
    texts = [f"{subject} {deed.strip()}" for subject in ("he", "She", "X") for deed in DEEDS.split(",")]
    quick = {text: Asked(tree).written for text in texts if (tree := models.known.tree_of(text)) is not None}
    assert quick == {text: Asked.of(models.own, text).written for text in quick}
    assert len(quick) > 0.6 * len(texts)


@pytest.mark.parametrize(
    ("text", "event"),
    [
        ("arrested", "arrest X"),
        ("Injured.", "injure X"),
        ("charged with murder", "charge X with murder"),
        ("died", "X die"),
    ],
)
def test_a_participle_alone_is_read_as_it_is_mostly_meant(models, text, event):
    assert models.asked(text).written == event


def test_counts_need_neither_the_parser_nor_compiled_code():
    code = (
        "import sys; from dcse_dist.cli.main import main; main(['query', 'builtin:fiction', 'she opened the door']);"
        "sys.exit(', '.join({'spacy', 'numba', 'distributed'} & set(sys.modules)) or None)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Attested" in result.stdout
