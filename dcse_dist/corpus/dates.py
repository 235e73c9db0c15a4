"""Dates as tables spell them, turned into YYYY-MM-DD."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_NAMED_MONTH = re.compile(r"(?:(\d\d?)[- ])?([A-Za-z]{3})[a-z]*\.?[- ](?:(\d\d?),? )?(\d{4}|\d\d)(?!\d)")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def iso_date(value: object, day_first: bool = False) -> str | None:
    """None if `value` is not a full date. `day_first` matters only where `is_ambiguous(value)`."""
    text = _text(value)
    with suppress(ValueError):
        if re.fullmatch(r"\d{5}(\.\d+)?", text):
            return (_SPREADSHEET_EPOCH + timedelta(days=int(text[:5]))).isoformat()
        if re.fullmatch(r"\d{9,10}(\d{3})?(\.\d+)?", text):  # Unix time, in seconds or milliseconds
            stamp = float(text)
            return datetime.fromtimestamp(stamp / 1000 if stamp > 1e10 else stamp, UTC).date().isoformat()
        if (match := _YEAR_FIRST.match(text)) and len(match[0]) >= 8:
            return date(int(match[1]), int(match[3]), int(match[4])).isoformat()
        if match := _YEAR_LAST.match(text):
            day, month = int(match[1]), int(match[3])
            if month > 12 or (day <= 12 and match[2] != "." and not day_first):
                day, month = month, day
            return date(_year(match[4]), month, day).isoformat()
        if (match := _NAMED_MONTH.search(text)) and (match[1] or match[3]):
            month = _MONTHS.index(match[2].lower()) + 1
            return date(_year(match[4]), month, int(match[1] or match[3])).isoformat()
    return None


def is_ambiguous(value: object) -> bool:
    """Whether day and month could be swapped, as in 01/02/2024."""
    return _YEAR_LAST.match(_text(value)) is not None and iso_date(value, True) != iso_date(value, False)


def is_day_first(values: Iterable[object]) -> bool | None:
    """The order shown by the first value that can be read one way only; None if there is no such value."""
    for value in values:
        if (match := _YEAR_LAST.match(_text(value))) and max(int(match[1]), int(match[3])) > 12:
            return int(match[1]) > 12
    return None


def _text(value: object) -> str:
    return str(value).strip()[:60] if isinstance(value, str | int | float | date) else ""


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year
