"""Parses code with tree-sitter, after hiding the macros that its grammars cannot take."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_c
import tree_sitter_cpp
from msgspec import Struct
from tree_sitter import Language, Node, Parser

CLASSES = ("class_specifier", "struct_specifier", "union_specifier")
NAMES = ("identifier", "field_identifier", "type_identifier")

_MACRO = r"\b[A-Z_][A-Z0-9_]{2,}\b"
_ARGUMENTS = r"[ \t]*\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_CALL = rf"{_MACRO}(?:{_ARGUMENTS})?+"
# In each, the group is hidden.
_DECORATIONS = [
    re.compile(pattern, re.VERBOSE)
    for pattern in (
        # __attribute__((packed))
        rf"\b( (?:__attribute__|__declspec|alignas) {_ARGUMENTS} )",
        # class EXPORT Engine {
        rf"\b(?:class|struct|union) \s+ ( (?:{_CALL}\s+)+ ) (?!final\b) (?= \w+ \s* (?:final\s*)? [:{{] )",
        rf"\bclass \s+ ( (?:{_CALL}\s+)+ ) (?= \w+ \s* ; )",
        # Q_OBJECT or BEGIN_NAMESPACE(x), on lines of their own
        rf"(?: \A | [;}}] | \{{ (?! \s* \w+ \s* \}} ) ) \s*? ( (?: (?<![^\n]) [ \t]* {_CALL} [ \t]* (?:\n\s*?|\Z) )+ )"
        r"(?! \s* [{,=] )",
        # EXPORT int start();
        rf"( {_CALL} ) (?= \s+ (?!operator\b) [A-Za-z_][\w:]*+ (?: \s*< | [\s*&]+ [A-Za-z_~] ) )",
        # void start() NOEXCEPT;
        rf"\) (?: \s* (?:const|override|noexcept) )* ( (?: \s+ {_CALL} )+ ) (?= \s* [;{{=] )",
        # int count GUARDED_BY(mutex);
        rf"[\w>*&] [ ] [a-z]\w* \s+ ( {_MACRO} {_ARGUMENTS} ) (?= \s* [;=] )",
        # char __user *buffer, and } __packed;
        r"[\w*}] [ \t]+ ( __[a-z_]+ ) (?<!_t) \b (?= \s+ [\w*] | (?<=packed) )",
    )
]
_ONLY_IN_CPP = re.compile(r"::|\b(?:class|namespace|using)\s+\w+\s*[{:=;]|\btemplate\s*<|\busing\s+namespace\b")


class Parsed(Struct, frozen=True):
    root: Node
    language: Language
    code: str  # as it was given, at the same offsets as the tree
    hidden: list[tuple[int, int]]  # where the macros were


def parse(code: str) -> Parsed:
    """Returns the tree of ASCII code that has no comments or directives, as C if it looks like C."""
    hidden: list[tuple[int, int]] = []

    def hide(found: re.Match[str]) -> str:
        hidden.append(found.span(1))
        start, end = found.start(1) - found.start(), found.end(1) - found.start()
        return found[0][:start] + re.sub(r"[^\n]", " ", found[1]) + found[0][end:]

    plain = code
    for decoration in _DECORATIONS:
        plain = decoration.sub(hide, plain)
    trees = []
    for language in [_cpp()] if _ONLY_IN_CPP.search(plain) else [_c(), _cpp()]:
        trees.append(Parsed(Parser(language).parse(plain.encode()).root_node, language, code, hidden))
        if not trees[-1].root.has_error:
            break
    return min(trees, key=lambda tree: _errors(tree.root))


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def layers(declarator: Node | None) -> Iterator[Node]:
    """Yields a declarator and those inside it, down to the name: `*f(int)`, `f(int)`, `f`."""
    while declarator:
        yield declarator
        if not declarator.type.endswith("declarator"):
            return
        inner = declarator.child_by_field_name("declarator")
        unlabelled = (child for child in declarator.named_children if child.type.endswith(("declarator", "identifier")))
        declarator = inner or next(unlabelled, None)


def last_part(name: Node) -> Node:
    """Returns `c<int>` of `a::b::c<int>`."""
    while name.type == "qualified_identifier" and (inner := name.child_by_field_name("name")):
        name = inner
    return name


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def _errors(root: Node) -> int:
    """Returns the number of bytes that did not parse."""
    total, ahead = 0, [root]
    while ahead:
        node = ahead.pop()
        if node.is_error or node.is_missing:
            total += node.end_byte - node.start_byte + 1
        else:
            ahead += (child for child in node.children if child.has_error)
    return total


@cache
def _c() -> Language:
    return Language(tree_sitter_c.language())


@cache
def _cpp() -> Language:
    return Language(tree_sitter_cpp.language())
