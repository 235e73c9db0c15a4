"""XES, the XML format of process mining, as the rows of the table that pm4py would make of it."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from dcse_dist.corpus.limits import UnreadableFile
from dcse_dist.corpus.records import Row
from dcse_dist.corpus.streams import Source

XES_KEYS = ("case:concept:name", "concept:name", "time:timestamp")


def read_xes(source: Source) -> Iterator[Row]:
    """A row an event. It has its trace's attributes too, with `case:` before their names."""
    parser: Any = XMLPullParser(["end"])
    traces = 0
    try:
        for chunk in source.chunks():
            parser.feed(chunk)
            for _, trace in parser.read_events():
                if trace.tag.rpartition("}")[2] == "trace":
                    traces += 1
                    shared = {"case:concept:name": f"{source.path.rpartition('/')[2]}, trace {traces}"}
                    shared |= _attributes(trace, "case:")
                    for number, event in enumerate(trace.iterfind("{*}event"), 1):
                        yield Row(f"trace {traces}, event {number}", shared | _attributes(event, ""))
                    trace.clear()
        parser.close()
    except ParseError as error:
        raise UnreadableFile(f"the XES is truncated or damaged ({error})") from None


def _attributes(element: Element, prefix: str) -> dict[str, str]:
    return {prefix + child.get("key", ""): child.attrib["value"] for child in element if "value" in child.attrib}
