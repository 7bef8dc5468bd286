"""Dates in a policy, written in any way that can mean only one day."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Self

lazy from dateutil.parser import parse

ADVICE = "Write a real date that can mean only one day, such as 2027-06-30 (year-month-day) or 30 June 2027."


class Day(date):
    """A date that the policy's loader reads with `parse`, since msgspec would take only ISO's form."""

    @classmethod
    def parse(cls, written: object) -> Self:
        """Returns the one day that the text can mean, or raises ValueError."""
        with suppress(ValueError, OverflowError):
            if isinstance(written, str) and len(days := _readings(written)) == 1:
                return cls.fromordinal(days.pop().toordinal())
        raise ValueError(ADVICE)


def _readings(text: str) -> set[date]:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return {date.fromisoformat(text)}  # The usual form does not have to wait for a library to load.
    if not re.search(r"\d{4}", text):
        return set()  # A short year could be taken for the day.
    # A part that is missing or could be swapped comes out differently. Nobody writes year-day-month.
    may_swap = not text[:4].isdecimal()
    conventions = ((datetime(2000, 1, 1), False), (datetime(2004, 3, 2), may_swap))
    return {parse(text, default=default, dayfirst=first, ignoretz=True).date() for default, first in conventions}
