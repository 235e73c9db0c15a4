"""The text of an HTML or XML tree. lxml reads no DTD here, expands no entity and fetches nothing."""

import re
from collections.abc import Callable, Collection
from typing import Any

from dcse_dist.corpus.limits import UnreadableFile

_HTML_BLOCKS = re.compile(
    r"p|div|h[1-6]|[uod]l|li|d[dt]|t[dhr]|table|caption|blockquote|section|article|main|header|footer|address|hr|center"
)
_NOT_PROSE = ("head", "script", "style", "nav", "aside", "pre", "figure", "svg", "math", "template", "rt", "del", "s")
_NOTE = re.compile(r"\b(?:doc-)?(?:(?:foot|end|rear)notes?|pagebreak|pagenum|toc)\b")  # as a role, a type or a class
_LINE = "\0"  # stands for a line break while other white space is made one space


def parse_xml(content: bytes, encoding: str | None = None) -> Any:
    from lxml import etree

    safe = {"resolve_entities": False, "load_dtd": False, "no_network": True, "huge_tree": True, "collect_ids": False}
    try:
        return etree.fromstring(content, etree.XMLParser(encoding=encoding, **safe))
    except etree.XMLSyntaxError as error:
        raise UnreadableFile(f"the XML is not well-formed: {error.msg}") from None


def parse_html(markup: str) -> Any:
    """With each footnote's mark in brackets."""
    from lxml import etree, html

    markup = re.sub(r"<(script|title|style|a|span|div)\b([^<>]{0,500})/>", r"<\1\2></\1>", markup)  # XHTML's
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(f"{markup}<p>".encode(errors="replace"), parser)
    root = html.Element("html") if root is None else root
    for node in list(root.iter("sup", "a")):
        is_mark = node.tag == "sup" or "noteref" in f"{node.get('epub:type')} {node.get('role')}"
        if is_mark and re.fullmatch(r"\s*(?:[\d*†‡, ]{1,12}|\[[^\]]{1,20}\])\s*", node.text_content()):
            node.clear(keep_tail=True)
            node.tag, node.text = "span", "[1]"
    return root


def html_text(root: Any, unwanted: Collection[str] = ()) -> str:
    def is_left_out(node: Any) -> bool:
        kinds = " ".join(node.get(name, "") for name in ("epub:type", "role", "class"))
        is_note = node.tag != "a" and _NOTE.search(kinds + " " + node.get("id", "") * (node.tag == "li")) is not None
        return is_note or node.tag in _NOT_PROSE or node.tag in unwanted

    return tree_text(root, lambda node: _HTML_BLOCKS.fullmatch(node.tag) is not None, is_left_out)


def tree_text(root: Any, is_block: Callable[[Any], bool], is_left_out: Callable[[Any], bool]) -> str:
    """A blank line stands around each block."""
    paragraphs: list[list[str]] = [[]]
    waiting = [(root, True)]  # a stack, since trees may be deeper than Python's calls
    while waiting:
        node, is_start = waiting.pop()
        is_read = isinstance(node.tag, str) and not (is_start and node is not root and is_left_out(node))
        if is_read and is_block(node):
            paragraphs.append([])
        if is_start and is_read:
            paragraphs[-1] += [_LINE if node.tag in ("br", "lb") else "", node.text or ""]
            waiting += [(node, False), *((child, True) for child in reversed(node))]
        elif node is not root:
            paragraphs[-1].append(node.tail or "")
    texts = (" ".join("".join(pieces).split()) for pieces in paragraphs)
    return re.sub(f" ?{_LINE} ?", "\n", "\n\n".join(filter(None, texts)))
