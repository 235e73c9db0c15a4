"""The dialogue of SRT and WebVTT subtitles, and of a transcript with time codes."""

import re
from itertools import groupby

from dcse_dist.corpus.cleaning import clean_paragraph
from dcse_dist.corpus.document import Document, Rejected

_TIMES = r"[\d:.,]{5,20} *--> *[\d:.,]{5,20}"
# A cue's number or name, its times and its settings. Whisper brackets the times, and goes on in the same line.
_CUE = re.compile(rf"^(?:\d+\n+|(?<=\n\n)(?!{_TIMES}).+\n)?{_TIMES}.*|^\[{_TIMES}\]", re.MULTILINE)
_COMMENT = re.compile(r"\n\nNOTE\b.*(?:\n.+)*")
_NOT_SPOKEN = re.compile(r"<[^<>]{0,200}>|\{\\[^{}]{0,200}\}|\[[^\[\]]{0,200}\]|\([^()]{0,200}\)|♪")
_SPEAKER = re.compile(r"^ *(?:-|>>|&gt;&gt;)? *(?:[A-Z][A-Z .'\d]{1,30}:(?!\d))?")


def dialogue(location: str, text: str) -> Document | Rejected:
    _, *cues = _CUE.split(_COMMENT.sub("", "\n".join(map(str.strip, text.split("\n")))))
    if not cues:
        return Rejected(location, "the subtitles have no time codes")
    lines = (_SPEAKER.sub("", line).strip() for line in _NOT_SPOKEN.sub("", "\n".join(cues)).split("\n"))
    said = groupby(filter(None, lines))  # rolling captions show each line twice
    return Document("", location, clean_paragraph("\n".join(line for line, _ in said)))
