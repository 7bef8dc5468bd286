"""Parts a file's preprocessor lines from its code. Every step keeps the lines where they were."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

from impact_check.names.outline import How, Include

_COMMENT_OR_LITERAL = re.compile(
    r"""
      (?P<include> \# [ \t]* include [ \t]* (?: <[^>\n]*> | "[^"\n]*" ) )
    | (?P<comment> // (?: \\\n | [^\n] )* | /\* .*? (?: \*/ | \Z ) )
    | R" (?P<fence> [^\s()\\]{0,16} ) \( .*? \) (?P=fence) "
    | " (?: \\. | [^"\\\n] )* "
    | ' (?<! [0-9A-Fa-f]' ) (?: \\. | [^'\\\n] )+ '     # but not the separator in 1'000
    """,
    re.VERBOSE | re.DOTALL,
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?P<word>\w*)(?P<rest>(?:\\\n|.)*)", re.MULTILINE)
_SPELLING = re.compile(r'\s*(<[^>\n]*>|"[^"\n]*")')
_DEFINE = re.compile(r"\s*(?P<name>\w+)(?:\((?P<parameters>[^)]*)\))?(?P<body>.*)", re.DOTALL)
_NOT_DEFINED = re.compile(r"ifndef\s+(\w+)\s*$|if\s*!\s*defined[\s(]*(\w+)[\s)]*$")
_END_OF_A_DEFINITION = re.compile(r"\}\s*\w*\s*;|\)\s*[{;]")
_PRAGMA = re.compile(r"IWYU pragma:\s*(\w+)")
_REGIONS = {"begin_exports": "export", "begin_keep": "keep", "end_exports": "", "end_keep": ""}
_ON_ONE_LINE = {"export": "export", "keep": "keep", "associated": "keep"}
_NO_DIRECT_USE = re.compile(r"(?i)includ.*(directly|instead)|(never|not|only|don.t) .*includ|directly.*includ")
# Such a macro changes what the system's headers declare.
_FEATURE_MACRO = re.compile(r"_\w+_SOURCE|_FILE_OFFSET_BITS|_TIME_BITS|__STDC_WANT_\w+|_GLIBCXX_\w+|NDEBUG|NOMINMAX")


class Aside(Struct, frozen=True):
    """Text that uses names but is not parsed: a condition, a macro's body, or a branch that would not balance."""

    line: int
    text: str
    how: How
    parameters: tuple[str, ...] = ()


class Parted(Struct):
    code: str = ""  # with no comments, directives or contents of literals
    includes: list[Include] = []
    macros: list[str] = []  # but not the include guard
    asides: list[Aside] = []
    top: int = 0
    effect: str = ""
    is_private: bool = False


class _Directive(Struct, frozen=True):
    line: int
    last_line: int
    word: str
    rest: str


class _Branch(Struct, frozen=True):
    """The lines between one #if, #elif or #else and the next directive of the same conditional."""

    start: _Directive
    end: int
    previous: _Branch | None


class LineIndex:
    """Finds the line of an offset."""

    def __init__(self, text: str) -> None:
        self._ends = [found.start() for found in re.finditer("\n", text)]

    def __call__(self, offset: int) -> int:
        return bisect_left(self._ends, offset) + 1


def part(text: str) -> Parted:
    """Returns the code of all branches, ready to parse, and what the directives say."""
    bare = _COMMENT_OR_LITERAL.sub(_emptied, text)
    line_at = LineIndex(bare)
    directives = [
        _Directive(line_at(found.start()), line_at(found.end()), found["word"], found["rest"])
        for found in _DIRECTIVE.finditer(bare)
    ]
    lines = _DIRECTIVE.sub(lambda found: "\n" * found[0].count("\n"), bare).split("\n")
    branches = list(_branches(directives))
    guard = _guard(directives, branches, lines)
    written = text.split("\n")

    parted = Parted(top=_top(bare, written, directives, guard))
    parted.is_private = "IWYU pragma: private" in text
    for directive in directives[2:] if guard else directives:
        _note(directive, written[directive.line - 1], parted)
    parted.asides += _set_aside(branches, lines)
    parted.code = "\n".join(lines)
    minor = [branch for branch in branches if branch is not guard and _is_minor(branch, lines)]
    parted.includes = list(_includes(directives, minor, parted.code, _pragmas(written)))
    return parted


def _emptied(found: re.Match[str]) -> str:
    if found["include"]:
        return found[0]
    return (" " if found["comment"] else '""') + "\n" * found[0].count("\n")


def _branches(directives: list[_Directive]) -> Iterator[_Branch]:
    opened: list[tuple[_Directive, _Branch | None]] = []
    for directive in directives:
        if directive.word.startswith("if"):
            opened.append((directive, None))
        elif opened and directive.word.startswith(("el", "endif")):
            start, previous = opened.pop()
            branch = _Branch(start, directive.line, previous)
            yield branch
            if directive.word != "endif":
                opened.append((directive, branch))


def _guard(directives: list[_Directive], branches: list[_Branch], lines: list[str]) -> _Branch | None:
    """Returns the branch of the include guard, if the file has one."""
    if len(directives) < 3 or directives[1].word != "define":
        return None
    tested = _NOT_DEFINED.match(directives[0].word + directives[0].rest)
    if not tested or directives[1].rest.split()[:1] != [tested[1] or tested[2]]:
        return None
    branch = next((branch for branch in branches if branch.start is directives[0]), None)
    is_a_default_value = branch and branch.end == directives[2].line and "".join(lines[branch.end :]).strip()
    return None if is_a_default_value else branch


def _top(bare: str, written: list[str], directives: list[_Directive], guard: _Branch | None) -> int:
    if guard:
        return directives[1].last_line
    if directives and directives[0].word == "pragma" and directives[0].rest.strip() == "once":
        return directives[0].last_line
    # A comment that touches the first line of code belongs to that line.
    top = bare[: len(bare) - len(bare.lstrip())].count("\n")
    while top and written[top - 1].strip():
        top -= 1
    above = "\n".join(written[:top])
    return top if above.rfind("/*") <= above.rfind("*/") else 0


def _note(directive: _Directive, written: str, parted: Parted) -> None:
    """Adds what one directive defines or uses."""
    word, rest = directive.word, directive.rest
    if word.startswith(("if", "elif")):
        parted.asides.append(Aside(directive.line, re.sub(r"<[\w./]+>", "", rest), How.TESTS, ("defined",)))
    elif word == "define" and (macro := _DEFINE.match(rest)):
        parted.macros.append(macro["name"])
        parameters = tuple(re.findall(r"\w+", macro["parameters"] or ""))
        parted.asides.append(Aside(directive.line, macro["body"], How.EXPANDS, parameters))
        if _FEATURE_MACRO.fullmatch(macro["name"]):
            parted.effect = f"sets {macro['name']}"
    elif word == "include" and not _SPELLING.match(rest):
        parted.asides.append(Aside(directive.line, rest, How.USES))
    elif word == "error" and _NO_DIRECT_USE.search(written):
        parted.is_private = True
    elif word == "pragma" and rest.split("(")[0].strip() == "comment":
        parted.effect = "instructs the linker"


def _set_aside(branches: list[_Branch], lines: list[str]) -> Iterator[Aside]:
    """Empties the lines of `#if 0`, and of alternatives that open the same bracket again. Returns the latter."""
    unbalanced: set[int] = set()
    for branch in branches:
        inside = slice(branch.start.last_line, branch.end - 1)
        text = "\n".join(lines[inside])
        is_dead = branch.start.word == "if" and branch.start.rest.strip() == "0"
        repeats = branch.previous is not None and branch.previous.start.line in unbalanced
        if is_dead or repeats:
            lines[inside] = [""] * len(lines[inside])
        if repeats:
            yield Aside(branch.start.last_line + 1, text, How.USES)
        if repeats or (not is_dead and (text.count("{") != text.count("}") or text.count("(") != text.count(")"))):
            unbalanced.add(branch.start.line)


def _is_minor(branch: _Branch, lines: list[str]) -> bool:
    """A branch with nearly all of the code switches the whole file, as a guard does."""
    inside = sum(map(len, lines[branch.start.last_line : branch.end - 1]))
    has_code = any(map(str.strip, lines[branch.start.last_line : branch.end - 1]))
    return not has_code or inside < 0.8 * sum(map(len, lines))


def _pragmas(written: list[str]) -> dict[int, str]:
    """Returns `keep` or `export` for each line that an IWYU pragma covers."""
    covered, region = {}, ""
    for number, line in enumerate(written, 1):
        word = found[1] if "IWYU" in line and (found := _PRAGMA.search(line)) else ""
        region = _REGIONS.get(word, region)
        if pragma := _ON_ONE_LINE.get(word, region):
            covered[number] = pragma
    return covered


def _includes(
    directives: list[_Directive], minor: list[_Branch], code: str, pragmas: dict[int, str]
) -> Iterator[Include]:
    line_at = LineIndex(code)
    ends = [line_at(found.start()) for found in _END_OF_A_DEFINITION.finditer(code)]
    depths = list(accumulate((line.count("{") - line.count("}") for line in code.split("\n")), initial=0))
    for directive in directives:
        if directive.word == "include" and (spelled := _SPELLING.match(directive.rest)):
            line = directive.line
            is_in_braces = depths[line] > 0
            around = [branch for branch in minor if branch.start.line < line < branch.end]
            yield Include(
                line,
                spelled[1],
                conditional=bool(around),
                condition=_repeatable(around),
                follows_code=is_in_braces or (bool(ends) and line > ends[0]),
                completes_code=is_in_braces or (bool(ends) and line > ends[-1]),
                pragma=pragmas.get(line, ""),
            )


def _repeatable(branches: list[_Branch]) -> str:
    """Returns the line that opens the only branch, unless it is an alternative or has lost a literal."""
    if len(branches) != 1 or branches[0].previous or '""' in branches[0].start.rest:
        return ""
    start = branches[0].start
    return " ".join([f"#{start.word}", *start.rest.replace("\\\n", " ").split()])
