"""The labels that open the turns of a transcript, such as "MARY:", "Q:" or "Mary Smith (00:12):"."""

import re
from collections import Counter

_WORD = r"[A-ZÀ-Þ][\w.'’-]{0,24}"
_TIME = r"[\[(]?\d[\d:.]{3,12}[\])]?"
LABEL = re.compile(
    rf"(?:{_TIME} )?(?P<name>{_WORD}(?: (?:{_WORD}|\d{{1,3}}|van|von|de)){{0,3}})"
    rf"(?: [\[(][^\])\n]{{1,40}}[\])]| {_TIME})?:(?:[ \t]|$)",
    re.MULTILINE,
)
_TURN = re.compile(rf"^[ \t]*+({LABEL.pattern})\s*+", re.MULTILINE)
_TESTIMONY = re.compile(r"^[ \t]*+([QA])\.[ \t]", re.MULTILINE)


def with_turns_apart(text: str) -> str:
    """Each turn of a transcript starts a paragraph, with its label. A line of prose may begin so by chance."""
    if set(_TESTIMONY.findall(text)) == {"Q", "A"}:
        text = _TESTIMONY.sub(r"\1: ", text)
    names = Counter(turn["name"] for turn in _TURN.finditer(text))
    is_sure = any(name.isupper() or times > 1 for name, times in names.items())
    if names.total() < max(2, (0.01 if is_sure else 0.2) * text.count("\n")):
        return text
    return _TURN.sub(lambda turn: f"\n\n{turn[1].rstrip()} ", text)
