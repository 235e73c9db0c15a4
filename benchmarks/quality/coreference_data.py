"""GUM (Zeldes 2017) and LitBank (Bamman et al. 2020) as trees with gold chains, and their fixed split."""

import gzip
import re
import time
from collections import defaultdict
from pathlib import Path

from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.corpus.read import ReadOptions, read_file
from dcse_dist.parsing.labels import to_universal
from dcse_dist.parsing.spacy_models import DEFAULT_MODEL, model_folder
from dcse_dist.parsing.spacy_parser.repairs import mended

GENRES = ("fiction", "news", "bio")
OTHER_GENRES = (
    *("academic", "conversation", "court", "essay", "interview", "letter"),
    *("podcast", "speech", "textbook", "vlog", "voyage", "whow"),
)
SPLITS = ("development", "test")


def gum(data: Path, genre: str, split: str) -> list[list[Sentence]]:
    """Gold trees and chains. A relative pronoun, which GUM leaves unmarked, gets its noun's gold chain."""
    documents = []
    for path in _half(list(data.glob(f"gum/GUM_{genre}_*")), split):
        for record in read_file(str(path), ReadOptions()):
            assert isinstance(record, Document) and record.sentences, record
            documents.append([_mark_relatives(to_universal(sentence)) for sentence in record.sentences])
    return documents


def litbank(data: Path, split: str) -> tuple[list[list[Sentence]], float]:
    """spaCy's trees over the gold tokens, with gold chains, and the CPU seconds that spaCy took."""
    import spacy  # only now: GUM alone needs no parser
    from spacy.tokens import Doc

    from dcse_dist.parsing.spacy_parser.sentences import read_sentences

    nlp = spacy.load(model_folder(DEFAULT_MODEL), exclude=["ner", "senter"])
    documents, seconds = [], 0.0
    for path in _half(list(data.glob("litbank/*.conll.gz")), split):
        blocks = gzip.decompress(path.read_bytes()).decode().split("\n\n")
        tables = [[line.split("\t") for line in block.split("\n") if "\t" in line] for block in blocks]
        tables = [table for table in tables if table]
        docs = [
            Doc(nlp.vocab, [row[3] for row in table], sent_starts=[row is table[0] for row in table])
            for table in tables
        ]
        start = time.process_time()
        sentences = [mended(sentence) for doc in nlp.pipe(docs) for sentence in read_sentences(doc)]
        seconds += time.process_time() - start
        for sentence, table in zip(sentences, tables, strict=True):
            _mark_heads(sentence, [row[-1] for row in table])
        documents.append(sentences)
    return documents, seconds


def _half(paths: list[Path], split: str) -> list[Path]:
    """In the order of their names, the files go to development and test by turns."""
    return sorted(paths)[SPLITS.index(split) :: 2]


def _mark_relatives(sentence: Sentence) -> Sentence:
    for word, clause in enumerate(sentence.heads):
        is_relative = sentence.lemmas[word] in ("who", "whom", "which", "that") and sentence.upos[word] == "PRON"
        if is_relative and sentence.deprels[clause] == "acl:relcl" and sentence.entities[word] < 0:
            sentence.entities[word] = sentence.entities[sentence.heads[clause]]
    return sentence


def _mark_heads(sentence: Sentence, brackets: list[str]) -> None:
    """Put each mention's chain on its head word. Of two with one head, the shorter keeps it."""
    heads = sentence.heads
    opened = defaultdict(list)
    for end, cell in enumerate(brackets):
        for opens, chain, closes in re.findall(r"(\(?)(\d+)(\)?)", cell):
            if opens:
                opened[chain].append(end)
            if closes:
                span = range(opened[chain].pop(), end + 1)
                tops = [word for word in span if heads[word] not in span]
                head = max(tops, key=lambda word: sentence.upos[word] in ("NOUN", "PROPN", "PRON"))
                if sentence.entities[head] < 0:
                    sentence.entities[head] = int(chain)
