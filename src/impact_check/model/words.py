"""How figures and users' text are written, in messages and in every report."""

import re

# Control characters, bytes that were not UTF-8, and marks that reorder or break a line.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(value: float) -> str:
    if 0 < abs(value) < 0.01:
        return "<0.01%"
    digits = 2 if abs(value) < 1 else 1 if abs(value) < 10 or 99 < value < 100 else 0
    return f"{round(value, digits):g}%"


def percent_above(value: float, limit: float) -> str:
    """A percentage, with as many digits as it takes to show that it is above the limit."""
    texts = (percent(value), *(f"{value:.{digits}f}%" for digits in range(1, 7)))
    return next((text for text in texts if float(text.strip("<%")) > limit), texts[0])


def size(number: float, sign: str = "+") -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if abs(number) >= scale:
            return f"{number / scale:{sign}.1f} {unit}"
    return f"{number:{sign}.0f} B"


def duration(seconds: float) -> str:
    """A length of time, whatever its sign, such as `40 ms`, `95 s` or `11.7 min`."""
    seconds = abs(seconds)
    for unit, scale in (("h", 3600), ("min", 60)):
        if seconds >= 2 * scale:
            return f"{seconds / scale:.1f} {unit}"
    if 0 < seconds < 0.1:
        return "under 1 ms" if seconds < 0.001 else f"{seconds * 1000:.0f} ms"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"


def about(seconds: float) -> str:
    """An estimated length of time, such as `about 95 s` or `under 1 ms`."""
    time = duration(seconds)
    return time if time.startswith("under") else f"about {time}"


def signed_duration(seconds: float) -> str:
    """A change in time, such as `+95 s`."""
    if abs(seconds) < 0.001:
        return "0 ms"
    return f"{'+' if seconds > 0 else '-'}{duration(seconds)}"
