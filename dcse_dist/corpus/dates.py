"""Dates as tables spell them, turned into YYYY-MM-DD. A date is right, or it is None."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)(?:(?:\d\d){1,3})?(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_DAY_AND_MONTH = re.compile(r"\b\d\d?[- ][a-z]{3,9}\.?[- ]\d{4}|[a-z]{3}\.? \d\d?,? \d{4}", re.IGNORECASE)
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_MONTHS = parser.parserinfo()


def iso_date(value: object) -> str | None:
    """None if `value` is not a full date, or if its day and month could be swapped."""
    found = set(readings(value)) - {None}
    return found.pop() if len(found) == 1 else None


def readings(value: object) -> tuple[str | None, str | None]:
    """The date if the month comes first, and if the day does. They differ only for forms like 01/02/2024."""
    text = str(value).strip()[:100] if isinstance(value, str | int | float | date) else ""
    if match := _YEAR_LAST.match(text):
        year, one, two = match[4], int(match[1]), int(match[3])
        month_first, day_first = _valid(year, one, two), _valid(year, two, one)
        return day_first if month_first and day_first and match[2] == "." else month_first, day_first
    with suppress(ValueError, ArithmeticError):
        found = _one_reading(text)
        return found, found
    return None, None


def _one_reading(text: str) -> str | None:
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return (_SPREADSHEET_EPOCH + timedelta(days=int(text[:5]))).isoformat()
    if re.fullmatch(r"(?!(19|20)(\d{8}|\d{10})$)\d{9,10}(\d{3})?(\.\d+)?", text):  # Unix time; not 201903141200
        stamp = float(text)
        return datetime.fromtimestamp(stamp / 1000 if stamp > 1e10 else stamp, UTC).date().isoformat()
    if match := _YEAR_FIRST.match(text):
        return _valid(match[1] or match[5], int(match[3] or match[6]), int(match[4] or match[7]))
    if not any(map(_MONTHS.month, re.findall("[A-Za-z]+", text))):
        return None
    # dateutil takes what the text lacks from its default, and a year that it cannot place for a time of day.
    is_plain = bool(_DAY_AND_MONTH.search(text))  # then other words may stand around it
    text = text.replace(" - ", " ")  # not the sign of a time zone
    defaults = datetime(2000, 1, 1), datetime(2004, 3, 15)
    one, two = (parser.parse(text, default=day, ignoretz=True, fuzzy=is_plain).date() for day in defaults)
    years = re.findall(r"(?<![\d+])(?<![ :]-)\d{4}(?!\d)", text)
    if one != two or (years and str(one.year) not in years):
        return None
    return one.isoformat() if f"{one.year}" in text or one.year < 1900 else _valid(f"{one:%y}", one.month, one.day)


def _valid(year: str, month: int, day: int) -> str | None:
    """A year of two digits is the latest that does not put the date in the future."""
    number, today = int(year), date.today()
    if len(year) == 2:
        number += 2000 if (2000 + number, month, day) <= (today.year, today.month, today.day) else 1900
    with suppress(ValueError):
        return date(number, month, day).isoformat()
    return None
