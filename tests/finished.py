"""One finished run and its export, shared by the tests of what analysts do with them. No test may change them."""

from dataclasses import dataclass
from pathlib import Path

import pytest

import dcse_dist
from tests.corpora import story, write_corpus

# Stands for "harp" throughout the corpus: markup, and a control character that reverses the text after it.
HOSTILE = "</script><img/src=harp.png>\u202e"

_SLEEPLESS = """\
1 He he PRON PRP _ 4 nsubj _ Entity=(e1)
2 did do AUX VBD _ 4 aux _ _
3 not not PART RB _ 4 advmod _ _
4 sleep sleep VERB VB _ 0 root _ _

1 He he PRON PRP _ 2 nsubj _ Entity=(e1)
2 wept weep VERB VBD _ 0 root _ _

"""
_SLAIN = """\
1 Giants giant NOUN NNS _ 2 nsubj _ _
2 fought fight VERB VBD _ 0 root _ _
3 him he PRON PRP _ 2 obj _ Entity=(e1)

1 He he PRON PRP _ 2 nsubj _ Entity=(e1)
2 died die VERB VBD _ 0 root _ _

"""


@dataclass(frozen=True)
class Finished:
    run: Path
    corpus: Path
    vectors: Path


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The generated corpus, with a negated rule, one whose protagonist is the object, and a hostile word."""
    root = tmp_path_factory.mktemp("finished")
    corpus = write_corpus(root)
    stories = (
        story(f"extra-{number}", 2) + (_SLEEPLESS, _SLAIN)[number % 2].replace(" ", "\t") for number in range(24)
    )
    (corpus.folder / "extra.conllu").write_text("".join(stories))
    for file in (*corpus.folder.iterdir(), corpus.vectors):
        file.write_text(file.read_text().replace("harp", HOSTILE), encoding="utf-8")
    # A word that the corpus lacks, with the vector of one that it has.
    header, *lines = corpus.vectors.read_text(encoding="utf-8").splitlines()
    lines += [
        line.replace("bake", verb, 1) for line in lines if line.startswith("bake ") for verb in ("cook", "cooked")
    ]
    corpus.vectors.write_text("\n".join([f"{len(lines)} {header.split()[1]}", *lines]), encoding="utf-8")
    dcse_dist.run(corpus.folder, root / "run", vectors=corpus.vectors, quiet=True)
    return Finished(root / "run", corpus.folder, corpus.vectors)


@pytest.fixture(scope="session")
def exported(finished, tmp_path_factory):
    return Path(dcse_dist.open_run(finished.run).export(tmp_path_factory.mktemp("exported") / "model").location)
