"""Which headers a build makes from which files. They are matched by name: the folder is the build's choice."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from impact_check.model.paths import ends_in, name_of
from impact_check.model.sources import Layout

_ENDINGS = ("in", "cmake", "cmakein", "meson", "template", "tmpl", "generic", "dist", "prebuilt", "j2")
_TEMPLATE_SUFFIXES = (*(f".{ending}" for ending in _ENDINGS), ".hin", ".in.h", ".in.hpp")
is_template = ends_in(*_TEMPLATE_SUFFIXES)
_TEMPLATE = re.compile(rf"(.+?)(?:(\.\w+\+*)(?:\.(?:{'|'.join(_ENDINGS)}))+|(\.h)in|\.in(\.h|\.hpp))")
_GRAMMAR = (
    *(f"{{stem}}{tab}.{suffix}" for tab in ("", ".tab") for suffix in ("h", "hh", "hpp", "c", "cc", "cpp")),
    *("y.tab.h", "y.tab.c"),
)
_LEXER = (
    *(f"{{stem}}{yy}.{suffix}" for yy in ("", ".yy", ".lex") for suffix in ("h", "c", "cc", "cpp")),
    *("lex.yy.c", "lex.yy.cc"),
)
# Generators whose products have telling names. Others need an entry in the policy.
_WELL_KNOWN = {
    "proto": ("{stem}.pb.h", "{stem}.grpc.pb.h", "{stem}.pb-c.h", "{stem}.upb.h", "{stem}.pb.cc"),
    "fbs": ("{stem}_generated.h",),
    "capnp": ("{stem}.capnp.h",),
    "thrift": ("{stem}_types.h", "{stem}_constants.h"),
    **dict.fromkeys(("y", "yy", "ypp", "yxx", "y++"), _GRAMMAR),
    **dict.fromkeys(("l", "ll", "lpp", "lxx", "lex"), _LEXER),
    "ui": ("ui_{stem}.h",),
}
_has_input_suffix = ends_in(*_TEMPLATE_SUFFIXES, *(f".{suffix}" for suffix in _WELL_KNOWN))


def inputs_among(paths: Iterable[str]) -> Iterator[str]:
    """Those that are templates, or that a well-known generator reads."""
    return filterfalse(_is_llvm_test, filter(_has_input_suffix, paths))


def _is_llvm_test(path: str) -> bool:
    """LLVM's own code shares the suffix `.ll` with Flex, and compilers keep thousands of such files as tests."""
    return path.endswith(".ll") and "test" in path.lower()


def declared_products(path: str, layout: Layout) -> Iterator[str]:
    """The files that the policy says are made from this one."""
    name = name_of(path)
    for matches, product in layout.generated:
        if matches(path):
            yield product.replace("{stem}", name.rpartition(".")[0] or name).replace("{name}", name)


def products(path: str, layout: Layout) -> Iterator[str]:
    """The names of the headers that are made from this file."""
    yield from map(name_of, declared_products(path, layout))
    stem, _, suffix = name_of(path).rpartition(".")
    if stem and not _is_llvm_test(path):
        yield from (product.format(stem=stem) for product in _WELL_KNOWN.get(suffix, ()))
    if template := _TEMPLATE.fullmatch(name_of(path)):
        name = "".join(filter(None, template.groups()))
        yield from dict.fromkeys([name, re.sub(r"[-_.](?:cmake|meson)(?=\.)", "", name)])
