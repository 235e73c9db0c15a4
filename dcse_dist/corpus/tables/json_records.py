"""JSON Lines, a JSON array of objects or of texts, or indented objects one after another."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import count

from dcse_dist.corpus.cleaning import is_code_fence
from dcse_dist.corpus.limits import MAX_JSON_OBJECTS, MAX_PARSED_JSON, MAX_RECORD, BadRecord, UnreadableFile, too_long
from dcse_dist.corpus.records import Row
from dcse_dist.corpus.streams import Source, split_lines

_FAILURES = (ValueError, RecursionError, BadRecord)
_PREAMBLE = re.compile(r"(?:\s|```\w*|//.*|#.*)*+")
_BETWEEN_VALUES = re.compile(r"(?:[\s,\[\]\ufeff]|```\w*|//.*|#.*)*+")
_START = re.compile(r'\{\s*(?:\}|"(?:[^"\\]|\\.)*+"\s*:)|\[\s*(?:\{|\]\s*$|"(?:[^"\\]|\\.)*+"\s*(?:,\s*"|\]\s*$))')


def looks_like_json(head: str) -> bool:
    if _START.match(_PREAMBLE.sub("", head, count=1)):
        return True
    return sum(line.startswith('{"') for line in head.split("\n")[:5]) >= 2  # the first line is broken


def read_json(source: Source, wanted: Sequence[str]) -> Iterator[Row]:
    is_parsed = '"sentences"' in source.head and '"tokens"' in source.head
    limit = MAX_PARSED_JSON if is_parsed else MAX_RECORD
    first, _, rest = _PREAMBLE.sub("", source.head, count=1).partition("\n")
    spans_lines = not first.rstrip(", \t").endswith("}") and rest and not rest.lstrip("\n").startswith("{")
    column = wanted[0] if len(wanted) == 1 else None  # that a bare string stands for
    if first.startswith("[") or (first.startswith("{") and spans_lines):
        return _read_values(source.chunks(), limit, column)
    return _read_lines(source.chunks(), limit, column if first.startswith('"') else None)


def _read_lines(chunks: Iterator[str], limit: int, column: str | None) -> Iterator[Row]:
    for number, line in enumerate(split_lines(chunks, limit), 1):
        location = f"line {number}"
        if line is None:
            yield Row(location, problem=too_long(limit))
            continue
        line = line.strip().strip("\ufeff\0\x1a").removesuffix(",")
        if not line or line.startswith(("//", "#")) or is_code_fence(line):
            continue
        if re.search(r",\s*\}$", line[-100:]):
            line = line[: line.rindex(",")] + "}"
        try:
            yield _record(location, _decoder().decode(line), column)
        except _FAILURES as error:
            yield Row(location, problem=_reason(error))


def _read_values(chunks: Iterator[str], limit: int, column: str | None) -> Iterator[Row]:
    """Nothing marks where the next value starts here, so a syntax error ends the file."""
    buffer, at, line, number, arrays = "", 0, 1, 1, 0
    has_more = True
    failure: Exception | None = None
    while True:
        start = gap.end() if (gap := _BETWEEN_VALUES.match(buffer, at)) else at
        start_line = line + buffer.count("\n", at, start)
        location = f"record {number} (line {start_line})"
        try:
            value, end = _decoder().raw_decode(buffer, start)
        except _FAILURES as error:
            if len(buffer) - at > limit:
                raise UnreadableFile(f"{location} is {too_long(limit)}") from None
            if has_more and _is_cut_short(error, len(buffer)):
                # Doubling keeps the repeated attempts at one long value linear in its length.
                pieces, size = [buffer[at:]], 0
                try:
                    while size <= min(len(pieces[0]), limit - len(pieces[0])):
                        pieces.append(next(chunks))
                        size += len(pieces[-1])
                except StopIteration:
                    has_more = False
                except Exception as raised:  # the values that did arrive come first
                    has_more, failure = False, raised
                buffer, at, pieces = "".join(pieces), 0, []
                continue
            if failure or start < len(buffer):
                raise failure or UnreadableFile(f"{location}: {_reason(error)}") from None
            return
        arrays += buffer.count("[", at, start)
        yield _record(location, value, column if arrays == 1 else None)  # the strings of inner arrays are no documents
        line, at, number = start_line + buffer.count("\n", start, end), end, number + 1


def _decoder() -> json.JSONDecoder:
    """For one record, whose objects take far more memory than its text."""
    objects = count(1)

    def counted(fields: dict) -> dict:
        if next(objects) > MAX_JSON_OBJECTS:
            raise BadRecord(f"larger than the limit of {MAX_JSON_OBJECTS:,} JSON objects a record")
        return fields

    return json.JSONDecoder(strict=False, object_hook=counted)  # scripts leave raw tabs in strings


def _is_cut_short(error: Exception, length: int) -> bool:
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.msg.startswith("Unterminated") or error.pos > length - len(r"\ud83d\ude00")


def _record(location: str, value: object, column: str | None) -> Row:
    if column and isinstance(value, str | None):
        return Row(location, {column: value})
    return Row(location, value) if isinstance(value, dict) else Row(location, problem="not a JSON object")


def _reason(error: Exception) -> str:
    if isinstance(error, BadRecord):
        return str(error)
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return "JSON nested too deeply" if isinstance(error, RecursionError) else "a number has too many digits"
