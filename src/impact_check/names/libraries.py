"""Which names the headers of libraries provide. Here a header is named as it is included: `<vector>`."""

import os
import re
from collections import defaultdict
from functools import cache

from msgspec import Struct

from impact_check.libraries import table as prices
from impact_check.model.walk import walk
from impact_check.names.outline import How, Outline, Use

FORWARD_HEADER = "<iosfwd>"  # It only declares its names.

_WRAPPED_IN_CPP = re.compile(
    r"<(assert|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|signal|std(?:arg|def|int|io|lib)|string|time"
    r"|wchar|wctype)\.h>"
)
# These hold next to nothing themselves. Their names are in inner files, which other headers read too.
_SHELLS = ("<utility>", "<iterator>")
# For these only the whole library's names are known, so any of them counts as a use of each of its headers.
_FAMILIES = {
    r"boost/.*": r"boost|BOOST_\w+",
    r"absl/.*": r"absl|ABSL_\w+",
    r"fmt/.*": r"fmt|FMT_\w+",
    r"spdlog/.*": r"spdlog|SPDLOG_\w+",
    r"nlohmann/.*": r"nlohmann|NLOHMANN_\w+",
    r"(unsupported/)?Eigen/.*": r"Eigen|EIGEN_\w+",
    r"google/protobuf/.*": r"google|GOOGLE_\w+|PROTOBUF_\w+",
    r"g(test|mock)/.*": r"testing|(TEST|TYPED_TEST|INSTANTIATE|EXPECT|ASSERT|GTEST|MOCK|MATCHER|FRIEND_TEST)\w*",
    r"(Qt\w+/)?Q[A-Z]\w+": r"[Qq][A-Z_t]\w*|qu?int\d+|qreal|emit|signals|slots",
    r"(python[\d.]*/)?Python\.h": r"_?Py\w+",
    r"(gtk|gdk|gio|glib)(/.*|\.h)": r"(G|g_|gtk_|gdk_)\w+|g(u?int\d*|char|boolean|pointer|size|double)",
    r"\w+intrin\.h": r"__?[a-z]\w*(?<!__)|_(MM_|Bit|Interlocked)\w+",
}


class _Table(Struct, frozen=True):
    headers: frozenset[str]
    by_name: dict[str, list[str]]
    by_prefix: dict[str, list[str]]
    prefixes: tuple[str, ...]


def standard_headers() -> frozenset[str]:
    """Returns the headers whose names are known one by one."""
    return _table().headers


def is_known(header: str) -> bool:
    """Tells whether the names of a library's header are known, at least as those of its library."""
    return header in standard_headers() or family_names(header) is not None


@cache
def family_names(header: str) -> re.Pattern[str] | None:
    """Returns what the names of the header's library look like, if it is a well-known one."""
    names = (names for headers, names in _FAMILIES.items() if re.fullmatch(headers, header[1:-1]))
    return next(map(re.compile, names), None)


@cache
def is_a_library_name(name: str) -> bool:
    """Tells whether any known library may provide a name."""
    return bool(headers_with(name) or _any_family().fullmatch(name))


@cache
def _any_family() -> re.Pattern[str]:
    return re.compile("|".join(_FAMILIES.values()))


def is_named_after(header: str, use: Use) -> bool:
    """Tells whether a use has a word of a header's name, as boost::numeric_cast has of `<boost/cast.hpp>`."""
    stem = header[1:-1].rpartition("/")[2].partition(".")[0].lower()
    return f"_{stem}_" in f"_{use.qualifier}_{use.name}_".lower()


def providers(use: Use, user: Outline) -> list[str]:
    """Returns the standard headers, any of which serves the use. The best one to add comes first."""
    headers = headers_with(use.name)
    if not headers or use.qualifier not in ("", "std", "struct"):
        return []
    if use.qualifier == "std":
        headers = [header for header in headers if not header.endswith(".h>")]
    elif "std" not in user.using and not use.name.isupper():
        headers = [header for header in headers if _is_of_c(header)]
    if FORWARD_HEADER in headers:
        others = [header for header in headers if header != FORWARD_HEADER]
        return [FORWARD_HEADER, *others] if use.how is How.REFERS else others
    return headers


@cache
def brought_by(header: str, dialect: str) -> list[str]:
    """Returns the standard headers whose names come with this one, as the table of costs has it."""
    parts = _parts(header, dialect)
    if not parts:
        return []

    def comes_along(other: str) -> bool:
        own = _parts(other, dialect)
        return bool(own) and (own <= parts or (other in _SHELLS and 10 * _weight(own - parts) < _weight(own)))

    return sorted(filter(comes_along, standard_headers() - {header}))


@cache
def _parts(header: str, dialect: str) -> frozenset[str]:
    """Returns the parts of the library that a header reads, less those that hold no code."""
    first = prices.first_part(header[1:-1], dialect)
    parts = walk([first] if first else [], lambda part: prices.part(part).includes)
    return frozenset(part for part in parts if prices.part(part).microseconds)


def _weight(parts: frozenset[str]) -> int:
    return sum(prices.part(part).microseconds for part in parts)


def _is_of_c(header: str) -> bool:
    return header.endswith(".h>") or (header[1] == "c" and bool(_WRAPPED_IN_CPP.fullmatch(f"<{header[2:-1]}.h>")))


@cache
def headers_with(name: str) -> list[str]:
    """Returns the standard headers that have a name, in any namespace."""
    table = _table()
    if name in table.by_name:
        return table.by_name[name]
    if not name.startswith(table.prefixes):
        return []
    prefixes = (name[:length] for length in range(len(name), 1, -1))
    return next((table.by_prefix[prefix] for prefix in prefixes if prefix in table.by_prefix), [])


@cache
def _table() -> _Table:
    with open(os.path.join(os.path.dirname(__file__), "standard.txt"), encoding="ascii") as file:
        rows = re.findall(r"^([\w./]+):(.*(?:\n .*)*)", file.read(), re.MULTILINE)
    known: set[str] = set()
    by_name: dict[str, list[str]] = defaultdict(list)
    by_prefix: dict[str, list[str]] = defaultdict(list)
    for written, names in rows:
        headers = [f"<{written}>"]
        if _WRAPPED_IN_CPP.fullmatch(headers[0]):
            headers.append(f"<c{written.removesuffix('.h')}>")
        known.update(headers)
        for name in names.split():
            (by_prefix if name.endswith("*") else by_name)[name.rstrip("*")] += headers
    return _Table(frozenset(known), dict(by_name), dict(by_prefix), tuple(by_prefix))
