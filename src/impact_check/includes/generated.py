"""Which headers a build makes from which files. They are matched by name: the folder is the build's choice."""

import re
from collections.abc import Collection, Iterator

from impact_check.model.paths import ends_in, name_of
from impact_check.model.sources import Layout

_ENDINGS = ("in", "cmake", "cmakein", "meson", "template", "tmpl", "generic", "dist", "prebuilt", "j2")
_TEMPLATE_SUFFIXES = (*(f".{ending}" for ending in _ENDINGS), ".hin", ".in.h", ".in.hpp")
is_template = ends_in(*_TEMPLATE_SUFFIXES)
_TEMPLATE = re.compile(rf"(.+?)(?:(\.\w+\+*)(?:\.(?:{'|'.join(_ENDINGS)}))+|(\.h)in|\.in(\.h|\.hpp))")
# Generators whose products have telling names. Others need an entry in the policy.
_WELL_KNOWN = {
    "proto": ("{stem}.pb.h", "{stem}.grpc.pb.h", "{stem}.pb-c.h", "{stem}.upb.h"),
    "fbs": ("{stem}_generated.h",),
    "capnp": ("{stem}.capnp.h",),
    "thrift": ("{stem}_types.h", "{stem}_constants.h"),
    "y": ("{stem}.tab.h",),
    "yy": ("{stem}.tab.hh",),
    "ypp": ("{stem}.tab.hpp",),
    "ui": ("ui_{stem}.h",),
}
is_well_known_input = ends_in(*(f".{suffix}" for suffix in _WELL_KNOWN))
is_input = ends_in(*_TEMPLATE_SUFFIXES, *(f".{suffix}" for suffix in _WELL_KNOWN))
_IMPORTS = re.compile(rb'^[ \t]*(?:import|include)\s+(?:public\s+|weak\s+)?("[^"\n\0]+")', re.MULTILINE)


def declared_products(path: str, layout: Layout) -> Iterator[str]:
    name = name_of(path)
    for matches, product in layout.generated:
        if matches(path):
            yield product.replace("{stem}", name.rpartition(".")[0] or name).replace("{name}", name)


def products(path: str, layout: Layout) -> Iterator[str]:
    """The names of the headers that are made from this file."""
    yield from map(name_of, declared_products(path, layout))
    stem, _, suffix = name_of(path).rpartition(".")
    yield from (product.format(stem=stem) for product in _WELL_KNOWN.get(suffix, ()) if stem)
    if template := _TEMPLATE.fullmatch(name_of(path)):
        name = "".join(filter(None, template.groups()))
        yield from dict.fromkeys([name, re.sub(r"[-_.](?:cmake|meson)(?=\.)", "", name)])


def may_import(paths: Collection[str], layout: Layout) -> set[str]:
    matchers = (is_well_known_input, *(matches for matches, _ in layout.generated))
    return {path for matches in matchers for path in filter(matches, paths)}


def imports(contents: bytes) -> list[str]:
    """Protocol Buffers, Thrift, FlatBuffers and TableGen files read each other, and so do their headers."""
    return ["?" + name.decode(errors="surrogateescape") for name in _IMPORTS.findall(contents)]
