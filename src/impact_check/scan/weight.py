"""Estimates what a project file's own code costs the compiler to parse. docs/cost.md gives the method."""

import re

# Microseconds of gcc's CPU for each feature of the code, as tools/fit_weights.py gives them.
PRICES = {
    "definitions": 1.0,
    "commas": 1.9,
    "statements": 2.0,
    "blocks": 20.0,
    "scopes": 5.9,
    "classes": 1600.0,
    "templates": 30.0,
    "instantiations": 2500.0,
}

_SPLICE = re.compile(rb"\\[ \t]*+\n")

# Every branch begins with a plain character, which lets `re` skip the text between matches at C's speed.
_COMMENT_OR_LITERAL = re.compile(
    rb"""
      //[^\n]*+
    | /\* [^*]*+ (?: \*(?!/) [^*]*+ )*+ (?:\*/)?
    | " (?: (?<=\bR") | (?<=\b[LuU]R") | (?<=\bu8R") )
        ([^\s()\\"]{0,16}+) \( .*? (?: \)\1" | \Z )         # R"tag( ... )tag"
    | " [^"\\\n]*+ (?: \\[^\n] [^"\\\n]*+ )*+ "?
    | ' (?: \w++ | \\[^\n]\w*+ | [^'\\\n] ) '               # not the lone mark in 1'000 or in `#error can't`
    """,
    re.VERBOSE | re.DOTALL,
)

# The expressions below read code that has no blanks left, and a line break before its first line.
_DIRECTIVE = re.compile(rb"\n#[^\n]*+")
_GUARD = re.compile(rb"\n#if(?:ndef|!defined)\(?(\w++)\)?\n++#define(?:\1)1?(?=\n)")
_NEVER = re.compile(rb"\n#if(?:0|\(0\)|false)(?=\n)")
_CONDITIONAL = re.compile(rb"\n#(if|el|endif)")

# A class that holds a container or a smart pointer makes the compiler instantiate it, and all that it rests on.
_INSTANTIATION = re.compile(
    rb"""
    < (?: (?: (?<=vector<) | (?<=deque<) | (?<=list<) | (?<=queue<) | (?<=map<) | (?<=set<)
            | (?<=_ptr<) | (?<=make_unique<) | (?<=make_shared<) | (?<=tuple<) | (?<=variant<) | (?<=optional<)
          ) [\w:,*<]{1,120}+ >          # It must close, or `offset < size` would count.
        | (?<=::function<) [\w:,*<(&]{1,120}+
      )
    """,
    re.VERBOSE,
)
# Each begins with a plain word, which is several times quicker to look for than a choice of two.
_ALIASES = re.compile(rb"using\w++=[^;]*+"), re.compile(rb"typedef[^;{]*+")
_TYPE_PARAMETERS = [re.compile(rb"%s(?<=[<,]%s)(\w++)(?=[,>=])" % (word, word)) for word in (b"typename", b"class")]
_WORD = re.compile(rb"\w+")


def weigh(contents: bytes) -> int:
    """Returns the estimated microseconds of CPU that gcc takes to parse this file's own code once."""
    return round(sum(PRICES[feature] * count for feature, count in count_features(contents).items()))


def count_features(contents: bytes) -> dict[str, int]:
    """Returns how often each feature that has a price occurs in the file's code."""
    lines = _without_dead_blocks(_bare_lines(contents))
    code = _DIRECTIVE.sub(b"", lines).replace(b"\n", b"")
    return {
        "definitions": lines.count(b"\n#define") - len(_GUARD.findall(lines)),
        "commas": code.count(b","),
        "statements": code.count(b";"),
        "blocks": code.count(b";}"),  # A brace alone would count the rows of a table.
        "scopes": code.count(b"::"),
        "classes": code.count(b"public:"),
        "templates": code.count(b"template<"),
        "instantiations": _count_instantiations(code),
    }


def _count_instantiations(code: bytes) -> int:
    """Returns how many different ones the code has. An alias makes none, nor does a template until it is used."""
    for alias in _ALIASES:
        code = alias.sub(b"", code)
    if not (arguments := set(_INSTANTIATION.findall(code))):
        return 0
    parameters = {name for kind in _TYPE_PARAMETERS if b"template<" in code for name in kind.findall(code)}
    return sum(parameters.isdisjoint(_WORD.findall(some)) for some in arguments)


def _bare_lines(contents: bytes) -> bytes:
    """Returns the logical lines without comments, literals or blanks, and with a line break at each end."""
    if b"\r" in contents:
        contents = contents.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    code = _COMMENT_OR_LITERAL.sub(b"", _SPLICE.sub(b"", contents))
    return b"\n" + code.translate(None, b" \t\f\v") + b"\n"


def _without_dead_blocks(lines: bytes) -> bytes:
    """Returns the lines that no `#if 0` hides."""
    kept = []
    position = 0
    while never := _NEVER.search(lines, position):
        kept.append(lines[position : never.start()])
        position = _end_of_branch(lines, never.end())
    kept.append(lines[position:])
    return b"".join(kept)


def _end_of_branch(lines: bytes, start: int) -> int:
    """Returns the position of the #else, #elif or #endif that ends the branch, or else the end of the file."""
    depth = 0
    for directive in _CONDITIONAL.finditer(lines, start):
        if directive[1] == b"if":
            depth += 1
        elif depth == 0:
            return directive.start()
        elif directive[1] == b"endif":
            depth -= 1
    return len(lines)
