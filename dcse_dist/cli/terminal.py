"""Text from a corpus or a shared model, made safe to print."""

import unicodedata


def printable(text: str) -> str:
    """One line, without the characters that move a cursor, recolour a terminal or reverse the text."""
    return "".join(sign for sign in " ".join(text.split()) if unicodedata.category(sign) not in ("Cc", "Cf", "Cs"))
