"""The facts of a file, and their encoding. No other module looks inside a record or a line.

A large tree has half a million includes, so they are kept as text: a file's *record* is its size, and then a *line*
for each include. Equal lines share one `Include`, which is made when a walk first needs it.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache

from msgspec import Struct

from impact_check.scan import branches, lexer


class Directive(Enum):
    """The ways to name another file, each with the mark that starts its lines."""

    INCLUDE = " "
    INCLUDE_NEXT = "+"
    PROBE = "*"  # __has_include
    EMBED = "$"  # #embed and .incbin, which read data
    HEADER_UNIT = "^"  # import "x.h"; also how .proto files name each other
    IMPORT = "@"
    MODULE = "="  # The file provides this module.


class Clause(Struct, frozen=True, cache_hash=True):
    """The expression of one #if, and those of its macros that are sure to be defined earlier in the same file."""

    test: str
    known: tuple[str, ...] = ()


type Condition = tuple[Clause, ...]  # All must be true.


class Include(Struct, frozen=True, eq=False, gc=False):
    """A directive that names a file or a module."""

    line: str
    directive: Directive
    operand: str  # as written: `<vector>`, `"a.h"`, a macro or a module
    spelling: str  # what stands in the quotes or angles, with forward slashes; else empty
    name: str  # what it asks for: a lower-case base name, or a module's name; empty for a macro
    condition: Condition

    @property
    def is_quoted(self) -> bool:
        return self.operand.startswith('"')

    @property
    def is_computed(self) -> bool:
        return not self.name

    @property
    def names_itself(self) -> bool:
        return self.operand.partition(" ")[0] == "__FILE__"

    @property
    def text(self) -> str:
        return _WRITTEN[self.directive].format(self.operand)


class Definition(Struct, frozen=True):
    """A #define, or with no `text` an #undef."""

    name: str
    text: str  # all that follows `#define`
    condition: Condition
    guard: str = ""  # of its file. It is not part of the condition, although something else may have defined it.


class Located[F: (Include, Definition)](Struct, frozen=True):
    """An include or a definition with its place, and the place and text of each #if that leads to it."""

    fact: F
    line: int
    tests: list[tuple[int, str]]


_WRITTEN = {
    Directive.INCLUDE: "#include {}",
    Directive.INCLUDE_NEXT: "#include_next {}",
    Directive.PROBE: "__has_include({})",
    Directive.EMBED: "#embed {}",
    Directive.HEADER_UNIT: "import {};",
    Directive.IMPORT: "import {};",
    Directive.MODULE: "module {};",
}
_MARKED = {directive.value: directive for directive in Directive}
_MARKS = {b"include": b" ", b"import": b" ", b"include_next": b"+", b"embed": b"$"}
_CLAUSE, _KNOWN = branches.CLAUSE.decode(), branches.KNOWN.decode()
_COMPUTED = re.compile(r'\n[^@=][^<"]')
_BLANK_LINES = re.compile(rb"\n\n+")
_PROBES = re.compile(rb"""\b__has_(?:include|include_next|embed)\s*\(\s*(<[^>]*>|"[^"]*"|\w+(?:\([^()]*\))?)\s*\)""")
_STATEMENT = re.compile(rb"(export\s+)?[.%]?([a-z]+)\s*(?:public\s+|weak\s+)?(.*)")
_INCBIN = re.compile(rb"""incbin[ \t]++\\?"([^"\\\n\0]++)(?=\\?")""")
_FOR_ASSEMBLER = re.compile(rb"""[.%]inc(?:lude|bin)[ \t]*+\\?"([^"\n]+?)\\?\"""")
_DEFINED = re.compile(rb"def(?:ine|(?<=undef))(?:[\s\\]|/\*.*?\*/)++(\w+)")


def record_of(contents: bytes) -> str:
    """A file's record."""
    start = lexer.through_last_include(lexer.as_utf8(contents))
    found = [lines for lines, _, _ in _lines(lexer.tokens(start))]
    found += [line for line, _ in _binary_includes(start)]
    return _decoded(b"%d%s" % (len(contents), _BLANK_LINES.sub(b"\n", b"".join(found))))


EMPTY_RECORD = "0"


def size_in(record: str) -> int:
    return int(record.partition("\n")[0])


def lines_in(record: str) -> list[str]:
    return record.split("\n")[1:]


@cache
def include_at(line: str) -> Include:
    """The include that a line of a record stands for."""
    head, _, condition = line.partition(_CLAUSE)
    directive, operand = _MARKED[head[0]], head[1:]
    spelling = operand[1:-1].replace("\\", "/") if operand.startswith(("<", '"')) else ""
    return Include(line, directive, operand, spelling, name_in(line), _condition(condition))


def name_in(line: str) -> str:
    """`include_at(line).name`, without making the include."""
    head = line.partition(_CLAUSE)[0]
    if head.startswith(("<", '"'), 1):
        return head[2:-1].replace("\\", "/").rpartition("/")[2].lower() or "/"
    return head[1:] if head[0] in "@=" else ""


def lines_of(directive: Directive, lines: Iterable[str]) -> list[str]:
    """Those of the lines that are of one directive."""
    mark = directive.value
    return [line for line in lines if line[0] == mark]


@cache
def names_in(condition: Condition) -> frozenset[str]:
    """The words in a condition, which are its macros and a few keywords."""
    return frozenset(word for clause in condition for word in re.findall(r"\b[A-Za-z_]\w*", clause.test))


def conditions_in(lines: Iterable[str]) -> str:
    """The conditions of all the lines, as one text in which to search for names."""
    return " ".join({line.partition(_CLAUSE)[2] for line in lines if _CLAUSE in line})


def is_conditional(record: str) -> bool:
    """Whether a line, or any line of a record, has a condition."""
    return _CLAUSE in record


def has_computed(record: str) -> bool:
    """Whether any include of a record names its header through a macro."""
    return bool(_COMPUTED.search(record))


def include_of(operand: str, directive: Directive = Directive.INCLUDE, condition: Condition = ()) -> Include:
    """The include that would be written so."""
    clauses = (_CLAUSE + _KNOWN.join([clause.test, *clause.known]) for clause in condition)
    return include_at(directive.value + operand + "".join(clauses))


def assemblers_spellings(contents: bytes) -> set[str]:
    """The spellings in a file's `.include` and `.incbin` lines. It searches, and does not lex."""
    return {_decoded(name).replace("\\", "/") for name in _FOR_ASSEMBLER.findall(lexer.as_utf8(contents))}


def macro_names_of(contents: bytes) -> str:
    """At least the names that a file defines or undefines, with blanks between. It searches, and does not lex."""
    return b" ".join(_DEFINED.findall(lexer.as_utf8(contents))).decode()


def definitions_record_of(contents: bytes) -> str:
    """A file's definitions, as text for `definitions_in`: its include guard, and then a line for each."""
    tokens = lexer.tokens(lexer.with_every_definition(lexer.as_utf8(contents)))
    return _decoded(branches.guard_of(tokens) + b"".join(line for line, _, _ in _definition_lines(tokens)))


def guard_in(record: str) -> str:
    """The macro of the include guard in a record of definitions, if there is one."""
    return record[: max(record.find("\n"), 0)]


def definitions_in(record: str, name: str) -> list[Definition]:
    """The definitions of one macro, in the order of the file."""
    return [_definition(name, rest, guard_in(record)) for rest in _rests(record, name)]


def text_of_definitions(record: str, name: str) -> str:
    """A text that is equal for equal definitions of one macro, and has the words of their bodies and conditions."""
    return "\n".join(_rests(record, name))


def defined_in(record: str) -> set[str]:
    """The names that a record of definitions defines or undefines."""
    return {line.partition("=")[0] for line in record.split("\n")[1:]}


def may_define(names: frozenset[str], path: str, contents: bytes) -> bool:
    """Whether a file may define or undefine one of a few macros."""
    text = lexer.as_utf8(contents)
    return any(name.encode() in text for name in names) and not names.isdisjoint(macro_names_of(text).split())


def located_includes(contents: bytes) -> list[Located[Include]]:
    """The same includes as in the file's record, with their places."""
    text = lexer.as_utf8(contents)
    placed = lexer.tokens_with_lines(lexer.through_last_include(text))
    found = [
        _located(include_at(_decoded(lines[1:])), placed, position, opened_at)
        for lines, position, opened_at in _lines([token for token, _ in placed])
    ]
    for line, offset in _binary_includes(text):
        found.append(Located(include_at(_decoded(line[1:])), text.count(b"\n", 0, offset) + 1, []))
    return found


def numbered_record_of(contents: bytes) -> str:
    """A file's includes with their line numbers, as text for `numbered_in`."""
    return "".join(f"\n{one.line}:{one.fact.line}" for one in located_includes(contents))


def numbered_in(record: str) -> list[tuple[int, Include]]:
    """Each include of a numbered record, after its line number."""
    pairs = (line.partition(":") for line in lines_in(record))
    return [(int(number), include_at(line)) for number, _, line in pairs]


def located_definitions(contents: bytes) -> list[Located[Definition]]:
    """Each #define and #undef of a file, with its place."""
    placed, found = lexer.tokens_with_lines(lexer.with_every_definition(lexer.as_utf8(contents))), []
    for line, position, opened_at in _definition_lines([token for token, _ in placed]):
        name, _, rest = _decoded(line[1:]).partition("=")
        found.append(_located(_definition(name, rest), placed, position, opened_at))
    return found


def _located[F: (Include, Definition)](
    fact: F, placed: list[tuple[lexer.Token, int]], position: int, opened_at: tuple[int, ...]
) -> Located[F]:
    tests = [(placed[at][1], placed[at][0]) for at in opened_at]
    written = [
        (line, _decoded(b"#%s %s" % (test.keyword, branches.on_one_line(test.rest))).strip()) for line, test in tests
    ]
    return Located(fact, placed[position][1], written)


def _lines(tokens: list[lexer.Token]) -> Iterator[tuple[bytes, int, tuple[int, ...]]]:
    """The lines for each directive that names a file, each after a line feed; its position; and those of its #ifs."""
    module = b""
    for position, condition, opened_at in branches.conditions(tokens):
        run, keyword, header, rest, statement, _ = tokens[position]
        if run and not condition:
            yield run.replace(b"\n#include ", b"\n "), position, opened_at
        elif run:
            lines = [b"\n " + line.removeprefix(b"#include ") + condition for line in run.split(b"\n") if line]
            yield b"".join(lines), position, opened_at
        elif statement:
            line, module = _statement(statement, module)
            yield line + condition, position, opened_at
        elif mark := _MARKS.get(keyword):
            if operand := header or branches.on_one_line(rest):
                yield b"\n" + mark + operand + condition, position, opened_at
        elif b"__has_" in rest:
            for operand in _PROBES.findall(branches.on_one_line(rest)):
                # In a macro's body, a bare word is a parameter.
                if keyword != b"define" or operand.startswith((b"<", b'"')):
                    yield b"\n*" + operand + condition, position, opened_at


def _statement(statement: bytes, module: bytes) -> tuple[bytes, bytes]:
    """The line for an import, a module declaration or an assembler's include; and the file's module after it."""
    [(exported, keyword, operand)] = _STATEMENT.findall(statement)
    if operand.startswith((b"<", b'"')):
        return (b"\n " if keyword == b"include" else b"\n^") + operand, module
    name = b"".join(operand.split())
    if keyword == b"import" or name.startswith(b":"):
        return b"\n@" + (module + name if name.startswith(b":") else name or b":"), module
    # An implementation unit, `module box;`, imports its interface.
    return (b"\n=" if exported or b":" in name else b"\n@") + (name or b":"), name.partition(b":")[0]


def _binary_includes(text: bytes) -> Iterator[tuple[bytes, int]]:
    for found in _INCBIN.finditer(text) if b"incbin" in text else ():
        yield b'\n$"%s"%s' % (found[1], branches.UNKNOWN), found.start()


def _definition_lines(tokens: list[lexer.Token]) -> Iterator[tuple[bytes, int, tuple[int, ...]]]:
    for position, condition, opened_at in branches.conditions(tokens):
        _, keyword, _, rest, _, _ = tokens[position]
        text = branches.on_one_line(rest) if keyword == b"define" else b""
        if name := re.split(rb"\W", text, maxsplit=1)[0] or branches.undefined_by(tokens[position]):
            yield b"\n%s=%s%s" % (name, text, condition), position, opened_at


def _rests(record: str, name: str) -> list[str]:
    return [piece.partition("\n")[0] for piece in record.split(f"\n{name}=")[1:]]


def _definition(name: str, rest: str, guard: str = "") -> Definition:
    text, _, condition = rest.partition(_CLAUSE)
    return Definition(name, text, _condition(condition), guard)


@cache
def _condition(text: str) -> Condition:
    clauses = (clause.split(_KNOWN) for clause in text.split(_CLAUSE) if clause)
    return tuple(Clause(test, tuple(known)) for test, *known in clauses)


def _decoded(text: bytes) -> str:
    return text.replace(b"\0", b"").decode(errors="surrogateescape")
