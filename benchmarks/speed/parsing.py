"""From text to pairs with one worker, over bare `nlp.pipe` on the same text, in CPU time of all processes.

    python -m benchmarks.speed.parsing [CORPUS]

Without a corpus, the text is gensim's 300 news articles, five times over with their sentences in other orders.
Both sides start in a new process and load the model. The compiled code is on disk by then.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from gensim.test.utils import datapath

from benchmarks.speed.command import cost_of
from dcse_dist.api import open_run
from dcse_dist.corpus.document import Document
from dcse_dist.parsing.isolation import parse_documents, stop_parsers
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.parsing.spacy_models import DEFAULT_MODEL, model_folder
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record

_COPIES = 5
# The fastest plain pipeline that we found: the product's components, on paragraphs in batches of 64, with NumPy's
# BLAS. Batches of 16 or 256, whole documents and thinc's own BLAS each took 8 to 37% longer.
_BARE = """
import gc, json, sys
import spacy
from thinc.api import NumpyOps

nlp = spacy.load(sys.argv[1], exclude=["ner", "senter"])
for name in ("tok2vec", "tagger", "parser"):
    for layer in nlp.get_pipe(name).model.walk():
        layer.ops = NumpyOps(use_blis=False)
gc.freeze()
for doc in nlp.pipe(map(json.loads, open(sys.argv[2])), batch_size=64):
    pass
"""


def write_articles(path: Path) -> Path:
    rng, lines = random.Random(0), Path(datapath("lee_background.cor")).read_text("latin-1").splitlines()
    articles = [line.strip().removesuffix(".").split(". ") for line in lines] * _COPIES
    texts = (". ".join(rng.sample(sentences, len(sentences))) + "." for sentences in articles)
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", type=Path, metavar="CORPUS")
    corpus = parser.parse_args().corpus
    parse_documents([Document("compiling", "", "She left.")], ParserOptions())
    stop_parsers()
    with tempfile.TemporaryDirectory() as scratch:
        run, paragraphs = Path(scratch, "run"), Path(scratch, "paragraphs.jsonl")
        corpus = corpus or write_articles(Path(scratch, "articles.jsonl"))
        ours = cost_of(sys.executable, "-m", "dcse_dist", "run", corpus, "-o", run, "--workers", "1", "--until", "pair")
        words = load_record(Folder.at(run)).stages["parse"].counts["words"]
        texts = open_run(run).table("documents")["text"].to_pylist()
        paragraphs.write_text("".join(json.dumps(part) + "\n" for text in texts for part in text.split("\n\n")))
        bare = cost_of(sys.executable, "-c", _BARE, model_folder(DEFAULT_MODEL), paragraphs)
    print(f"{words:,} words\nread, parse and pair: {ours}\nnlp.pipe: {bare}")
    print(f"read, parse and pair over nlp.pipe: {ours.seconds / bare.seconds:.2f}x")


if __name__ == "__main__":
    main()
