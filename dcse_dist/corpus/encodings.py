"""Which codec turns a file's bytes into text."""

import codecs
import re
from contextlib import suppress

from dcse_dist.corpus.limits import UnreadableFile

WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Amid English, chardet overlooks what settles the matter: Japanese words or punctuation, a quotation mark, an accent.
_SIGNS = {
    "cp932": rb"\x81[@-Ze-h]|(?<![A-Za-z])(?:[\x82\x83\x88-\x90][@-\xfc]){2,}+(?![a-z])|\x82[\x9f-\xf1]",
    "cp1252": rb"\w\x92(?:[stdm]|ll|re|ve)\b|[.,!?][\x92\x94]|[a-z][\xe8\xe9]",
    "mac_roman": rb"\w\xd5[a-z]|[a-z.,!?][\xd3\xd5]\s|[a-z][\x87-\x8a\x8c-\x8f]",
}


def encoding_of(sample: bytes, declared: str | None = None) -> str:
    """UTF-8 if `sample` is that, else the `declared` encoding, else the legacy one in which it reads best."""
    with suppress(UnicodeError):
        codecs.getincrementaldecoder("utf-8")().decode(sample)
        return "utf-8"
    with suppress(LookupError, ValueError):
        if declared and b"\\a+".decode(declared) == "\\a+" and not re.match("(?i)utf|us-|ascii|iso.?8859.1$", declared):
            return declared
    legacy = re.sub(rb"[\xc2-\xd4][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}", b"", sample)  # a file may be partly UTF-8
    for name, sign in _SIGNS.items():
        if re.search(sign, legacy) and "\ufffd" not in decoder(name).decode(sample):
            return name
    if re.search(rb"[\xc0-\xff]{4}", legacy):  # a word in another script
        raise UnreadableFile("its encoding is not UTF-8, Windows-1252, Mac Roman or Shift-JIS; save it as UTF-8")
    is_patchwork = legacy != sample or b"\0" in sample  # or has stray bytes
    return "cp1252" if is_patchwork else likeliest(sample, ["cp1252", "mac_roman"]) or "cp1252"


def likeliest(sample: bytes, encodings: list[str]) -> str | None:
    import chardet  # only now: most files are UTF-8

    return chardet.detect(sample, include_encodings=encodings, compat_names=False, no_match_encoding=None)["encoding"]


def decoder(encoding: str) -> codecs.IncrementalDecoder:
    """UTF-8 and Windows-1252 are told byte by byte, which also serves files that were joined from both kinds."""
    if encoding in ("utf-8", "cp1252"):
        return codecs.getincrementaldecoder("utf-8")("dcse-windows-1252")
    return codecs.getincrementaldecoder(encoding)("replace")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("dcse-windows-1252", _as_windows_1252)
