"""The values that describe one file: its includes, the names that it declares and the names that it uses."""

from enum import Enum

from msgspec import Struct


class Kind(Enum):
    """What a declared name is."""

    CLASS = "class"  # or a struct or union, with its body
    ENUM = "enum"
    FORWARD = "forward"  # a class or enum without its body
    MACRO = "macro"
    EXTENSION = "extension"  # a specialization for the named class, or the body of one of its members
    OTHER = "other"  # a function, variable, alias or enumerator, or a name in code that did not parse


class How(Enum):
    """How a name is used. Each value completes a sentence that starts with a file and line."""

    REFERS = "refers to {name}"
    HOLDS = "holds {a_name} by value"
    PASSES = "takes or returns {a_name} by value"
    OWNS = "may destroy {a_name}"
    DERIVES = "derives from {name}"
    ENTERS = "uses a member of {name}"
    CALLS = "calls {name}"
    MAKES = "makes {a_name}"
    WRITES = "writes to a stream"
    DEFINES = "defines {name}"
    TESTS = "tests {name} in an #if"
    EXPANDS = "names {name} in a macro"
    USES = "uses {name}"


class Declaration(Struct, frozen=True, array_like=True, gc=False):
    """A name at namespace scope."""

    name: str
    kind: Kind
    scope: tuple[str, ...] = ()  # its namespaces, outermost first
    forward: str = ""  # such as `class Engine;`. Empty if it cannot be declared ahead.
    members: tuple[str, ...] = ()


class Use(Struct, frozen=True, array_like=True, gc=False):
    """The first use of a name that needs its definition, or else the first of all."""

    name: str
    qualifier: str  # what stands before `::`; `struct` for any C tag; or nothing
    how: How
    line: int

    @property
    def written(self) -> str:
        if self.qualifier == "struct":
            return self.name
        return f"{self.qualifier}::{self.name}" if self.qualifier else self.name

    @property
    def phrase(self) -> str:
        """Such as "holds an Engine by value"."""
        article = "an" if self.written[0] in "AEIOaeio" else "a"
        return self.how.value.format(name=self.written, a_name=f"{article} {self.written}")


class Include(Struct, frozen=True, array_like=True, gc=False):
    line: int
    spelling: str  # with its quotes or angle brackets
    conditional: bool = False  # under an #if that holds only a small part of the file
    condition: str = ""  # that #if line, if it is the only one and can be repeated elsewhere
    follows_code: bool = False  # below the includes at the top of the file
    completes_code: bool = False  # inside braces or after the last definition, and so a part of this file
    pragma: str = ""  # `keep` or `export`, from an IWYU pragma


class Opening(Struct, frozen=True, array_like=True, gc=False):
    """A namespace that is opened before any other code of the file."""

    scope: tuple[str, ...]
    line: int  # of its brace


class Outline(Struct, frozen=True, array_like=True, gc=False):
    includes: tuple[Include, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    uses: tuple[Use, ...] = ()
    accessed: frozenset[str] = frozenset()  # the names that follow `.` or `->`
    leads: dict[
        str, frozenset[str]
    ] = {}  # for each type that it only refers to: the variables and functions of that type
    using: frozenset[str] = frozenset()  # the namespaces whose names it may use unqualified
    openings: tuple[Opening, ...] = ()
    top: int = 0  # the last line of its opening comment, guard or `#pragma once`
    effect: str = ""  # what including it does beyond declaring, such as "defines the variable registry"
    is_private: bool = False  # It asks not to be included directly.
    is_read: bool = True  # False if it is too large or not text, so nothing above is known
