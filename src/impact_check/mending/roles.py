"""Includes that serve a purpose which no name shows, and are therefore left alone."""

import re

from impact_check.mending.codebase import Codebase, Cut
from impact_check.model.paths import is_external, is_source, name_of
from impact_check.names import libraries
from impact_check.names.outline import Include, Kind

_CONFIGURATION = re.compile(
    r"""
    (?: .* [_.-] )?
    (?: config | conf | autoconf | kconfig | setup | pch | stdafx | precompiled | prefix_header )
    (?: [_.-] .* )? \.h\w*  # such as app_config.h, config-win32.h or curl_setup_once.h
    """,
    re.VERBOSE | re.IGNORECASE,
)
_VENDORED = re.compile(r"(?i)(?:^|/)(?:(?:third|3rd)[-_]?party|vendor(?:ed)?|extern(?:als?)?|_?deps|subprojects)/")
_FRAGMENTS = (".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def", ".tbl", ".x", "-inl.h", "_inl.h")


def is_configuration(codebase: Codebase, path: str) -> bool:
    """Tells whether a header is named as one that sets up the build, and mostly defines macros."""
    if is_external(path) or not _CONFIGURATION.fullmatch(name_of(path)):
        return False
    declarations = codebase.outline(path).declarations
    return 2 * sum(one.kind is Kind.MACRO for one in declarations) >= len(declarations)


def is_umbrella(codebase: Codebase, path: str) -> bool:
    """Tells whether a header exists to pass others on: it has no code, and includes several or its own namesake."""
    outline = codebase.outline(path)
    if is_source(path) or any(one.kind not in (Kind.MACRO, Kind.FORWARD) for one in outline.declarations):
        return False
    names = [name_of(include.spelling[1:-1]) for include in outline.includes]
    return len(names) > max(1, len(outline.declarations) // 2) or name_of(path) in names


def is_own(codebase: Codebase, path: str) -> bool:
    """Tells whether a file is the project's, rather than generated or part of a library that it carries."""
    return codebase.is_editable(path) and not _VENDORED.search(path)


def is_fragment(path: str) -> bool:
    """Tells whether a file is text for one place rather than a header."""
    return is_source(path) or path.endswith(_FRAGMENTS)


def reason_to_keep(codebase: Codebase, cut: Cut, include: Include) -> str:
    """Returns why not even a user who names the line may cut it; an empty string if nothing forbids that."""
    target = name_of(cut.target) if not is_external(cut.target) else cut.target
    if not codebase.is_editable(cut.path):
        return f"{cut.path} is generated, or excluded by the policy"
    if include.pragma:
        return f"{cut.place} is marked IWYU pragma: {include.pragma}"
    if is_fragment(cut.target):
        return f"{target} is code that belongs at that place, not a header"
    return ""


def reason_not_to_offer(codebase: Codebase, cut: Cut, include: Include) -> str:
    """Returns why the names in the files cannot show that the line is spare; an empty string if they can."""
    if not is_own(codebase, cut.path):
        return f"{cut.path} belongs to another library"
    if cut.path.endswith((".m", ".mm")):
        return f"{name_of(cut.path)} is Objective-C, whose names are not understood"
    if is_configuration(codebase, cut.path):
        return f"{name_of(cut.path)} is a configuration header"
    if is_umbrella(codebase, cut.path):
        return f"{name_of(cut.path)} is an umbrella header"
    if include.completes_code:
        return f"{cut.place} stands inside or after the code, so its place matters"
    if is_external(cut.target) and not libraries.is_known(cut.target):
        return f"the names that {cut.target} provides are not known"
    return ""


def is_passage(codebase: Codebase, path: str, target: str) -> bool:
    """Tells whether a file that gets the target through this path may include the target itself instead."""
    if is_external(path):
        return True
    include = codebase.include_of(path, target)
    if not include or include.conditional or include.completes_code or include.pragma == "export":
        return False
    if is_external(target):
        return True
    is_inner = name_of(path) == name_of(target) or is_fragment(target) or codebase.outline(target).is_private
    return not is_inner and is_own(codebase, path) and not is_configuration(codebase, path)
