"""A log's times, however they are spelt, as microseconds in UTC. What one time leaves open, the whole log settles."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from dcse_dist.corpus.document import Rejected
from dcse_dist.errors import InputError

_FORMS = {
    "day first": r"^((1[3-9]|[23]\d)[-/]\d\d?[-/]|\d\d?\.\d\d?\.)\d",
    "month first": r"^\d\d?[-/.](1[3-9]|[23]\d)[-/.]\d",
    "year last": r"^\d\d?[-/.]\d\d?[-/.]\d",
    "with a zone": r":\d\d([.,]\d+)? ?([AP]M )?([+-]\d|Z|[A-Z]{2,3}T|UTC)",
    "with a digit": r"\d",
    "of a spreadsheet": r"^[2-5]\d{4}([.,]\d+)?$",
}
_ZONES = {"UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
_EPOCH, _SPREADSHEET_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), datetime(1899, 12, 30, tzinfo=UTC)


def find_forms(rows: pa.Table) -> dict[str, str]:
    """For each form that some of the rows' times have, where the first stands."""
    has = {form: np.asarray(pc.match_substring_regex(rows["time"], pattern)) for form, pattern in _FORMS.items()}
    has["without a zone"] = np.asarray(pc.match_substring(rows["time"], ":")) & ~has["with a zone"]
    has["of no spreadsheet"] = has["with a digit"] & ~has["of a spreadsheet"]
    first = '{source}, {location} ("{time}")'.format_map
    return {form: first(rows.slice(flags.argmax(), 1).to_pylist()[0]) for form, flags in has.items() if flags.any()}


@dataclass(frozen=True)
class Clock:
    day_first: bool
    has_zones: bool
    counts_days: bool  # a bare number is a spreadsheet's day, not Unix time

    @classmethod
    def of(cls, firsts: Mapping[str, str]) -> "Clock":
        """From `find_forms` of the whole log."""
        fix = "Write all times as 2024-02-01 09:30:00, with an offset such as +01:00 on all or on none."
        for one, other in (("day first", "month first"), ("with a zone", "without a zone")):
            if one in firsts and other in firsts:
                raise InputError(
                    f"the log has times {one}, as in {firsts[one]}, and {other}, as in {firsts[other]}. {fix}"
                )
        if "year last" in firsts and not firsts.keys() & {"day first", "month first"}:
            raise InputError(
                f"{firsts['year last']} could have its day or its month first, and no other time tells. {fix}"
            )
        return cls("day first" in firsts, "with a zone" in firsts, "of no spreadsheet" not in firsts)

    def timed(self, rows: pa.Table) -> tuple[pa.Table, list[tuple[str, Rejected]]]:
        """The rows with their `time` read; and those that have none, or no activity."""
        coded = rows["time"].combine_chunks().dictionary_encode()
        instants = pa.array(map(self._instant, coded.dictionary.to_pylist()), pa.timestamp("us", "UTC"))
        times = instants.take(coded.indices)
        usable = pc.and_(times.is_valid(), pc.not_equal(rows["activity"], ""))
        bad = rows.filter(pc.invert(usable)).select(["source", "location", "activity", "time"]).to_pylist()
        rejected = [(row["source"], Rejected(row["location"], _fault(row))) for row in bad]
        return rows.drop_columns("time").append_column("time", times).filter(usable), rejected

    def _instant(self, text: str) -> datetime | None:
        try:
            if re.fullmatch(r"(?!(19|20)\d\d[01]\d[0-3]\d(\d{6})?$)\d+([.,]\d+)?", text):
                return self._of_number(float(text.replace(",", ".")))
            try:
                found = datetime.fromisoformat(text)
            except ValueError:
                day_first = self.day_first and not re.match(r"\d{4}", text)
                text = re.sub(r"(UTC|GMT)(?=[+-])", "", text)  # dateutil takes GMT+1 for an hour behind
                found = parser.parse(text, dayfirst=day_first, default=datetime.min, tzinfos=_offset)
            return found.replace(tzinfo=found.tzinfo or UTC) if found.year > 1 else None
        except (ValueError, OverflowError, KeyError):
            return None

    def _of_number(self, number: float) -> datetime:
        if self.counts_days:
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        while number > 1e11:  # milliseconds, or finer
            number /= 1000
        return _EPOCH + timedelta(seconds=number)


def _fault(row: Mapping[str, str]) -> str:
    if row["activity"] and row["time"]:
        return f'"{row["time"]}" is not a time such as 2024-02-01 09:30:00+01:00'
    return f"the {'time' if row['activity'] else 'activity'} is empty"


def _offset(zone: str | None, seconds: int | None) -> int | None:
    return 3600 * _ZONES[zone] if zone and seconds is None else seconds
