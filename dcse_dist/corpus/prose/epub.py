"""The chapters of an EPUB book, in reading order."""

import posixpath
import zipfile
from urllib.parse import unquote

from dcse_dist.corpus.limits import UnreadableFile
from dcse_dist.corpus.prose.extract import Extract
from dcse_dist.corpus.prose.markup import html_text, parse_html, parse_xml


def load_epub(path: str) -> Extract:
    with zipfile.ZipFile(path) as book:
        package_path = parse_xml(book.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        package = parse_xml(book.read(package_path))
        items = {item.get("id"): item for item in package.iter("{*}item")}
        contents = [place.get("href") for place in package.iter("{*}reference") if place.get("type") == "toc"]
        encrypted = book.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in book.namelist() else b""
        chapters = []
        for entry in package.iter("{*}itemref"):
            item = items[entry.get("idref")]
            is_aside = entry.get("linear") == "no" or "nav" in item.get("properties", "").split()
            if is_aside or item.get("href") in contents or "html" not in item.get("media-type", ""):
                continue
            if item.get("href").encode() in encrypted:
                raise UnreadableFile("the EPUB is encrypted (DRM); give a copy that is not")
            content = book.read(posixpath.normpath(posixpath.join(package_path, "..", unquote(item.get("href")))))
            encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"  # EPUB allows no other
            chapters.append(html_text(parse_html(content.decode(encoding, "replace"))))
    about = (package.findtext(f".//{{*}}{name}") for name in ("title", "creator", "date"))
    return Extract("\n\n".join(chapters), *about)
