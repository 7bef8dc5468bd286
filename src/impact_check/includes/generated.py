"""Which headers a build makes from which files. They are matched by name: the folder is the build's choice."""

import re
from collections.abc import Iterator

from impact_check.model.paths import ends_in, name_of
from impact_check.model.sources import Layout

_ENDINGS = ("in", "cmake", "cmakein", "meson", "template", "tmpl", "generic", "dist", "prebuilt", "j2")
is_template = ends_in(*(f".{ending}" for ending in _ENDINGS), ".hin", ".in.h", ".in.hpp")
_TEMPLATE = re.compile(rf"(.+?)(?:(\.\w+\+*)(?:\.(?:{'|'.join(_ENDINGS)}))+|(\.h)in|\.in(\.h|\.hpp))")
_IMPORTS = re.compile(rb'^[ \t]*(?:import|include)\s+(?:public\s+|weak\s+)?("[^"\n\0]+")', re.MULTILINE)


def declared_products(path: str, layout: Layout) -> Iterator[str]:
    name = name_of(path)
    for matches, product in layout.generated:
        if matches(path):
            yield product.replace("{stem}", name.rpartition(".")[0] or name).replace("{name}", name)


def products(path: str, layout: Layout) -> Iterator[str]:
    """The names of the headers that are made from this file."""
    yield from map(name_of, declared_products(path, layout))
    if template := _TEMPLATE.fullmatch(name_of(path)):
        name = "".join(filter(None, template.groups()))
        yield from dict.fromkeys([name, re.sub(r"[-_.](?:cmake|meson)(?=\.)", "", name)])


def imports(contents: bytes) -> list[str]:
    """Protocol Buffers, Thrift, FlatBuffers and TableGen files read each other, and so do their headers."""
    return ["?" + name.decode(errors="surrogateescape") for name in _IMPORTS.findall(contents)]
