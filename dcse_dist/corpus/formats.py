"""Tell a file's format from its content. Its name only settles what the content leaves open."""

import re
from collections.abc import Sequence
from enum import Enum

from dcse_dist.corpus.files import is_web, without_query
from dcse_dist.corpus.limits import UnreadableFile
from dcse_dist.corpus.parsed.conllu import looks_like_conllu
from dcse_dist.corpus.streams import Source
from dcse_dist.corpus.tables.delimited import looks_like_table
from dcse_dist.corpus.tables.json_records import looks_like_json
from dcse_dist.runtime.store.locations import open_location


class Format(Enum):
    EMPTY = "an empty file"
    TEXT = "plain text"
    JSON = "JSON"
    DELIMITED = "CSV or TSV"
    PARQUET = "Parquet"
    ARROW = "Arrow"
    WORKBOOK = "a workbook"
    SUBTITLES = "subtitles"
    WIKI = "WikiExtractor's output"
    GIGAWORD = "Gigaword SGML"
    ANNOTATED_GIGAWORD = "Annotated Gigaword"
    CORENLP_XML = "CoreNLP XML"
    CONLLU = "CoNLL-U"
    PDF = "a PDF file"
    WORD = "a Word file"
    EPUB = "an EPUB book"
    HTML = "a web page"
    XML = "XML"
    MARKDOWN = "Markdown"
    MAIL = "a mail"
    MAILBOX = "a mailbox"


TABLE_FORMATS = (Format.JSON, Format.DELIMITED, Format.PARQUET, Format.ARROW, Format.WORKBOOK)
_OTHER_SUBTITLES = "subtitles; convert it to SRT or WebVTT"
_OTHER_FORMATS = {
    rb"PK\x03\x04": "a zip archive or an Office file; name it .zip, .docx, .xlsx or .epub, or save it as text",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as docx, xlsx, eml or text",
    rb"\{\\rtf": "RTF; save it as docx or text",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "a picture; if it shows text, run OCR first",
    rb"\x1f\x8b": "compressed twice; unpack it once",
    rb"(?s).{257}ustar[\0 ]": "a tar archive; unpack it, or name it .tar",
    rb"ARROW1|FEA1|\xff{4}.{2}\0\0": "an Arrow table; give it the suffix .arrow",
    rb"SQLite format 3|\x80[\x02-\x05]|\x93NUMPY|Obj\x01": "binary, not text; export it as Parquet or CSV",
    rb"(\xef\xbb\xbf)?(\[Script Info\]|\d:[\d:.]{9},\d:|\{\d+\}\{\d+\})": _OTHER_SUBTITLES,
    rb"#begin document": "CoNLL-2012, which has no dependency trees; give CoNLL-U or the plain text",
    rb"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
}
_CONTAINERS = {
    **dict.fromkeys(("arrow", "arrows", "feather", "ipc"), Format.ARROW),
    **dict.fromkeys(("xlsx", "xlsm", "ods"), Format.WORKBOOK),
    **dict.fromkeys(("docx", "docm"), Format.WORD),
    "epub": Format.EPUB,
}
_HEADERS = r"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)*?"  # of a mail
_BY_FIRST_LINE = {
    r"WEBVTT\b|\s*+(\d+\s+|\[)?[\d:]{4,8}[,.]\d+ *--> *\d": Format.SUBTITLES,
    r'\s*+<doc id="[^"]*"( revid="\d*")? (url|title)="': Format.WIKI,
    r"From \S.*\d\d:\d\d.*\n[!-9;-~]+:": Format.MAILBOX,
    rf"(?i)(?={_HEADERS}From:)(?={_HEADERS}(?:Message-ID|MIME-Version|Received):)": Format.MAIL,
}
_BY_SUFFIX = {
    **dict.fromkeys(("csv", "tsv"), Format.DELIMITED),
    **dict.fromkeys(("json", "jsonl", "ndjson"), Format.JSON),
    **dict.fromkeys(("conll", "conllu"), Format.CONLLU),
    **dict.fromkeys(("srt", "vtt"), Format.SUBTITLES),
    **dict.fromkeys(("html", "htm", "xhtml"), Format.HTML),
    **dict.fromkeys(("xml", "tei"), Format.XML),
    **dict.fromkeys(("md", "markdown"), Format.MARKDOWN),
    "eml": Format.MAIL,
    "mbox": Format.MAILBOX,
}
_PACKED = re.compile(r"\.(?:gz|bz2|xz|zstd?)$")
_PART_OF_PAGE = re.compile(r"[_-](?:files|Dateien|fichiers|archivos)/[^/]*$")  # as browsers name the folder
_PAGE_PARTS = (".css", ".js", ".download", ".svg")
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_FIRST_TAG = re.compile(r"(?:```\w*|[^A-Za-z0-9<])*+<[?!A-Za-z]")  # after any stray bytes or code fence
# A declaration, or a first element that is closed or holds another. Tags of HTML are left to the cleaning of text.
_XML = re.compile(
    r"(?s)\s*+<(?:\?xml|!DOCTYPE|(?!(?:[abipu]|div|em|span|strong|h\d)\b)([\w:.-]++)[^<>]*+>(?:\s*+<|.*</\1>\s*$))"
)
_DOC = re.compile(r"<DOC(?:\s+(?:id|type)\s*=[^<>]*|\s*)>", re.IGNORECASE)
_DOCUMENTATION = re.compile(
    r"(?:0?readme|licen[cs]e|copying|(?:md5|sha\d*|check)sums?)(?:(?:\.\w+)?\.(?:txt|md|rst|1st))?"
    r"|file\.tbl|_success|_(?:common_)?metadata|.*\.(?:dtd|xsd|xsl|md5|cff|py|lock)"
    r"|dataset_(?:infos?|dict)\.json|cache-[0-9a-f]{16}\w*\.arrow|indices\.arrow"  # Hugging Face's
    r"|~\$.*\.(?:xls|doc).|thumbs\.db|desktop\.ini",  # Windows's
    re.IGNORECASE,
)


def detect_format(source: Source, wanted: Sequence[str]) -> Format:
    """`wanted` names the columns that a table would need."""
    head, suffix = source.head, _PACKED.sub("", without_query(source.path).lower()).rpartition(".")[2]
    if suffix in _CONTAINERS:
        return _CONTAINERS[suffix]
    if suffix in ("ass", "ssa", "sbv", "smi", "sami", "ttml", "dfxp", "lrc", "scc"):
        raise UnreadableFile(f"the file is {_OTHER_SUBTITLES}")
    if source.head_bytes.startswith(b"PAR1"):
        return Format.PARQUET
    if source.head_bytes.find(b"%PDF-", 0, 1024 if suffix == "pdf" else 5) >= 0:
        return Format.PDF
    for magic, description in _OTHER_FORMATS.items():
        if re.match(magic, source.head_bytes):
            raise UnreadableFile(f"the file is {description}")
    if not head.strip() and source.is_short:
        return Format.EMPTY
    for first_line, kind in _BY_FIRST_LINE.items():
        if re.match(first_line, head):
            return kind
    if looks_like_json(head):
        return Format.JSON
    if _FIRST_TAG.match(head) and suffix not in ("md", "markdown") and (found := _markup_format(head)):
        return found
    if looks_like_conllu(head):
        return Format.CONLLU
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if len(_CONTROL.findall(head)) > 2 + 0.02 * len(head):
        raise UnreadableFile("the file is binary, not text")
    return Format.DELIMITED if wanted and looks_like_table(source, wanted) else Format.TEXT


def is_documentation(source: Source) -> bool:
    """Whether the file describes a corpus and is no part of it, as in the folder that the LDC ships."""
    parts = source.path.split("/")
    if _DOCUMENTATION.fullmatch(parts[-1]) or (parts[-1] == "state.json" and '"_data_files"' in source.head):
        return True
    if page := _PART_OF_PAGE.search(source.path):
        pages = (source.path[: page.start()] + suffix for suffix in (".html", ".htm"))
        if parts[-1].endswith(_PAGE_PARTS) or any(map(_exists, pages)):
            return True
    # People keep their own texts in folders called docs, so the name alone is not enough.
    for depth in range(max(1, len(parts) - 4), len(parts)):
        if not source.is_member and parts[depth].lower() in ("doc", "docs", "dtd", "tools", "index.html"):
            for signs in (["dtd"], [f"{parts[depth]}/0readme.txt"], ["index.html", "data"]):
                if all(_exists("/".join([*parts[:depth], sign])) for sign in signs):
                    return True
    return False


def _exists(location: str) -> bool:
    """A web server may answer to any name."""
    system, path = open_location(location)
    return not is_web(location) and system.exists(path)


def _markup_format(head: str) -> Format | None:
    if re.search(r"<document[\s>]", head) and "<sentences" in head:
        return Format.CORENLP_XML
    if re.search(r"<FILE[\s>]", head) or (_DOC.search(head) and "<sentences" in head):
        return Format.ANNOTATED_GIGAWORD
    if _DOC.search(head) or "<DOCSTREAM" in head:
        return Format.GIGAWORD
    if re.search(r"<!doctype html|<html", head[:3000], re.IGNORECASE):
        return Format.HTML
    return Format.XML if _XML.match(head) else None
