"""The body of a Word file, by Mammoth: with its tables, and as it stands once tracked changes are accepted."""

import zipfile

from dcse_dist.corpus.limits import MAX_WORD_PART, UnreadableFile
from dcse_dist.corpus.prose.extract import Extract
from dcse_dist.corpus.prose.markup import html_text, parse_html, parse_xml

_STYLES = "p[style-name^='toc'] => !"  # no table of contents


def load_word(path: str) -> Extract:
    import mammoth

    with open(path, "rb") as file, zipfile.ZipFile(path) as parts:
        if any(part.file_size > MAX_WORD_PART for part in parts.infolist() if part.filename.endswith(".xml")):
            raise UnreadableFile(
                f"its markup is over the limit of {MAX_WORD_PART:,} bytes; split it, or save it as text"
            )
        body = mammoth.convert_to_html(
            file, style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda image: []
        )
        about = parse_xml(parts.read("docProps/core.xml") if "docProps/core.xml" in parts.namelist() else b"<none/>")
    text = html_text(parse_html(body.value))
    return Extract(text, *(about.findtext(f"{{*}}{name}") for name in ("title", "creator", "created")))
