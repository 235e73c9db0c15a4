"""spaCy's `tok2vec` for prediction alone: each distinct word is embedded once, and the convolutions are compiled."""

from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from dcse_dist.parsing.fast_spacy.affine import Floats, affine
from dcse_dist.parsing.fast_spacy.memo import Memo
from dcse_dist.runtime.compiled import compiled

# All that the embedding layer reads follows from these.
EMBEDDED: list[int | str] = ["ORTH", "NORM", "SPACY"]
_BLOCK = 96  # tokens whose products stay in the processor's cache


class Encoder:
    def __init__(self, nlp: Language, capacity: int) -> None:
        tok2vec: Any = nlp.get_pipe("tok2vec")
        self._vocab = nlp.vocab
        self._embed = tok2vec.model.get_ref("embed")
        self._embeddings = Memo(self._embed_words, capacity)
        nodes = list(tok2vec.model.get_ref("encode").walk(order="dfs_pre"))
        maxouts, norms = ([node for node in nodes if node.name == name] for name in ("maxout", "layernorm"))
        self._layers = [
            # A maxout's weights are (output, piece, input). The pieces come to lie side by side.
            (
                np.vstack(maxout.get_param("W").swapaxes(0, 1)),
                maxout.get_param("b").T.flatten(),
                *map(norm.get_param, "Gb"),
            )
            for maxout, norm in zip(maxouts, norms, strict=True)
        ]

    def encode(self, words: list[tuple[int, ...]], lengths: list[int]) -> Floats:
        """(token, width) vectors for passages of these lengths, given each token's `EMBEDDED` attributes."""
        embedded = np.frombuffer(b"".join(self._embeddings(words)), np.float32).reshape(len(words), -1)
        # As in spaCy, passages lie end to end with as many zero vectors around each as the layers see far.
        reach = len(self._layers)
        places = np.arange(len(words)) + reach * np.repeat(np.arange(1, len(lengths) + 1), lengths)
        size = places[-1] + reach + 1
        vectors, updated = np.zeros((2, size, embedded.shape[1]), np.float32)
        vectors[places] = embedded
        for layer in self._layers:
            _convolve(vectors, *layer, updated)
            vectors, updated = updated, vectors
        return vectors[places]

    def _embed_words(self, words: list[tuple[int, ...]]) -> list[bytes]:
        strings = self._vocab.strings
        doc = Doc(self._vocab, words=[strings[orth] for orth, _, _ in words], spaces=[bool(word[2]) for word in words])
        doc.from_array(["NORM"], np.array([norm for _, norm, _ in words], np.uint64))  # type: ignore[arg-type]
        return [row.tobytes() for row in self._embed.predict([doc])[0]]


@compiled
def _convolve(vectors: Floats, weights: Floats, bias: Floats, gain: Floats, shift: Floats, updated: Floats) -> None:
    """A layer of `MaxoutWindowEncoder` over all but the first and last token: maxout, layer norm and residual."""
    width = len(gain)
    best = np.empty(width, np.float32)
    for first in range(0, len(vectors) - 2, _BLOCK):
        pieces = affine(vectors[first : first + _BLOCK + 2], weights, bias)
        for row in range(len(pieces)):
            one, two, three = pieces[row, :width], pieces[row, width:], pieces[row, 2 * width :]
            total = squares = np.float32(0)
            for unit in range(width):
                best[unit] = max(one[unit], two[unit], three[unit])
                total += best[unit]
            mean = total / np.float32(width)
            for unit in range(width):
                squares += (best[unit] - mean) * (best[unit] - mean)
            scale = np.float32(1 / np.sqrt(squares / width + 1e-8))
            before, after = vectors[first + row + 1], updated[first + row + 1]
            for unit in range(width):
                after[unit] = before[unit] + (best[unit] - mean) * scale * gain[unit] + shift[unit]
