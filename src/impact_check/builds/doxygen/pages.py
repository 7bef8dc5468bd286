"""Doxygen names a file's page after the file: `_ref_memory_manager_8hpp` is RefMemoryManager.hpp."""

import re

from impact_check.model.errors import CheckError
from impact_check.model.paths import name_of

_PUNCTUATION = {
    **dict(zip("_123456789", "_:/<>*&|.!", strict=True)),
    **{"0" + code: mark for code, mark in zip("0123456789abcdefghijkl", ", {}?^%()+=$\\@][#\"~';`", strict=True)},
}
# Bytes count only as a whole UTF-8 sequence, since `_x86` is also X86 in lower-case mode.
_MORE = "(?:_x[89AB][0-9A-F])"
_ESCAPE = re.compile(rf"(_x[CD][0-9A-F]{_MORE}|_xE[0-9A-F]{_MORE}{{2}}|_xF[0-4]{_MORE}{{3}})|_(0.|.)")
# Pages that have lost their file's name, and what brings it back.
_LOST = {
    re.compile(r"a\d{5,}"): "Set SHORT_NAMES = NO in the Doxyfile, or set",
    re.compile(r".{96}[0-9a-f]{32}"): "It was too long, so set",
    re.compile(r"[^\ufffd]*\ufffd.*"): "Set ALLOW_UNICODE_NAMES = NO in the Doxyfile, or set",
}


class NeedsXmlError(CheckError):
    """A map has lost something that the XML of the same run keeps."""


def page_of(link: str) -> str:
    """A link is `tags$d1/d2f/util_8h_source.html`, or any part of that around the page."""
    page = name_of(link.rpartition("$")[2]).partition(".")[0]
    return page.removesuffix("_source").removesuffix("-source")


def require_decodable(page: str, source: str) -> None:
    if cure := _cure(page):
        raise NeedsXmlError(
            f"{source} links to {page}, a name that cannot be decoded. "
            f"{cure} GENERATE_XML = YES and give the whole XML folder."
        )


def decode(page: str) -> str:
    """The end of the file's path: its name, after the folders that tell it from namesakes. Empty if that is lost.

    One rule serves both values of CASE_SENSE_NAMES, because only the lower-case mode ever writes `_a`.
    """
    return "" if _cure(page) else _ESCAPE.sub(_unescape, page)


def _cure(page: str) -> str:
    return next((cure for pattern, cure in _LOST.items() if pattern.fullmatch(page)), "")


def _unescape(found: re.Match[str]) -> str:
    if found[1]:
        return bytes.fromhex(found[1].replace("_x", "")).decode(errors="replace")
    return _PUNCTUATION.get(found[2].lower(), found[2].upper())
