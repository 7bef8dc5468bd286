"""Finds the names that a file uses, and how.

Every word counts as a use that needs a definition, unless the syntax tree shows that it needs less. So code that does
not parse can only make an include look needed.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from tree_sitter import Language, Node, Query, QueryCursor

from impact_check.names.directives import Aside, LineIndex
from impact_check.names.outline import How, Use
from impact_check.names.syntax import CLASSES, NAMES, Parsed, ancestors, last_part, layers, text_of

_KEYWORDS = frozenset(
    """
    alignas alignof asm auto bool break case catch char class const const_cast consteval constexpr continue decltype
    default delete do double dynamic_cast else enum explicit extern false final float for friend goto if inline int long
    mutable namespace new noexcept nullptr operator override private protected public register reinterpret_cast return
    short signed sizeof static static_cast struct switch template this throw true try typedef typename union unsigned
    using virtual void volatile while
    """.split()  # noqa: SIM905
)
_TOKEN = re.compile(
    r"""
    (?P<before> \.\.\. | \. | -> | \b(?:struct|union|enum|namespace)\s )? \s*
    \b (?P<name> [A-Za-z_]\w* ) \s*
    (?P<after> :: | \( )?
    """,
    re.VERBOSE,
)
_DEREFERENCED = re.compile(
    r"""
      \b (\w+) (?: \(\) )? \s* (?: -> | \.(?!\.) | \[ | \+\+ | << | >> )  # engine->start(), engine().start()
    | (?: \bdelete\b [\s\[\]]* | (?:[(,=;{]|return) \s* \* ) (\w+)  # delete engine, *engine
    """,
    re.VERBOSE,
)
_PASTE = re.compile(r"\b\w+(?:\s*##\s*\w+)+")
_USING = re.compile(r"\busing\s+namespace\s+([\w:]+)\s*;")
_NAMESPACE_ALIAS = re.compile(r"\bnamespace\s+(\w+)\s*=[\w:\s]*?(\w+)\s*;")
_DECLARING = ("declaration", "field_declaration", "function_definition", "type_definition")
_PARAMETERS = ("parameter_declaration", "optional_parameter_declaration")
_TEMPLATE_PARAMETERS = (
    "type_parameter_declaration",
    "optional_type_parameter_declaration",
    "variadic_type_parameter_declaration",
)
_NAMING = (*CLASSES, "enum_specifier", "enumerator", "alias_declaration")
_OTHERS = ("base_class_clause", "friend_declaration", "field_initializer")
_INDIRECT = ("pointer_declarator", "reference_declarator")  # or the same with `abstract_` in front
_NEVER_NEED_A_SIZE = ("shared_ptr", "weak_ptr", "reference_wrapper")
# A forward declaration serves 0, and for an enum 1 too. Any other use counts as 2.
_STRENGTH = {How.REFERS: 0, How.HOLDS: 1, How.PASSES: 1}


class Used:
    """What one pass over a file's words finds."""

    def __init__(self, parsed: Parsed, asides: Iterable[Aside]) -> None:
        self.accessed: set[str] = set()
        self.using = {part for found in _USING.findall(parsed.code) for part in found.split("::")}
        self._aliases = dict(_NAMESPACE_ALIAS.findall(parsed.code))
        self._roles = _Roles(parsed)
        self._uses: dict[tuple[str, str], Use] = {}
        self._read(parsed.code, 1, self._roles.at, None, ())
        for aside in asides:
            self._read(aside.text, aside.line, {}, aside.how, aside.parameters)
            if "##" in aside.text:
                self._paste(aside, parsed.code)
        self._follow_pointers(parsed.code)
        # The stream's type need not be named anywhere in the file.
        if writing := re.search(r'<<\s*""', parsed.code):
            self._add("ostream", "std", How.WRITES, parsed.code.count("\n", 0, writing.start()) + 1)
        self.uses = list(self._uses.values())
        self.leads: dict[str, set[str]] = {use.name: set() for use in self.uses if use.how is How.REFERS}
        for variable, types in self._roles.pointees.items():
            for name in types & self.leads.keys():
                self.leads[name].add(variable)

    def _read(
        self, text: str, first_line: int, roles: dict[int, How | None], always: How | None, parameters: Iterable[str]
    ) -> None:
        line_at, skipped = LineIndex(text), _KEYWORDS.union(parameters)
        qualifier, qualifier_ends = "", -1
        for token in _TOKEN.finditer(text):
            before, name, after = token.groups()
            scope = qualifier if token.start() == qualifier_ends else ""
            if after == "::":
                qualifier, qualifier_ends = self._aliases.get(name) or str(name), token.end()
            if before in (".", "->"):
                self.accessed.add(name)
            elif before and before.startswith("namespace"):
                # Only a macro, or a namespace that another file opens, asks for an include.
                if name.isupper() or not text[token.end() :][:80].lstrip().startswith("{"):
                    self._add(name, "", How.USES, first_line - 1 + line_at(token.start("name")))
            elif name not in skipped:
                scope = "struct" if before and before != "..." else scope
                default = always or (How.ENTERS if after == "::" else How.CALLS if after else How.USES)
                how = roles.get(token.start("name"), default)
                if how and (scope or always is How.TESTS or not self._roles.is_own(name, how)):
                    self._add(name, scope, how, first_line - 1 + line_at(token.start("name")))

    def _add(self, name: str, qualifier: str, how: How, line: int) -> None:
        known = self._uses.get((name, qualifier))
        if not known or _STRENGTH.get(how, 2) > _STRENGTH.get(known.how, 2):
            self._uses[name, qualifier] = Use(name, qualifier, how, line)

    def _paste(self, macro: Aside, code: str) -> None:
        """Adds the names that a macro of this file makes from its arguments, as `Name##Layer` makes InputLayer."""
        pastes = [re.findall(r"\w+", found) for found in _PASTE.findall(macro.text)]
        for call in re.finditer(r"\b[A-Z][A-Z0-9_]+\(([\w\s,]*)\)", code):
            for argument in re.findall(r"\w+", call[1]):
                for parts in pastes:
                    name = "".join(argument if part in macro.parameters else part for part in parts)
                    self._add(name, "", How.EXPANDS, macro.line)

    def _follow_pointers(self, code: str) -> None:
        """A pointer's type needs its definition after all if the file reaches through the pointer."""
        line_at, qualifiers = LineIndex(code), defaultdict(list)
        for name, qualifier in self._uses:
            qualifiers[name].append(qualifier)
        for found in _DEREFERENCED.finditer(code):
            if found.start() not in self._roles.at:
                for name in self._roles.pointees.get(found[1] or found[2], ()):
                    for qualifier in qualifiers[name]:
                        how = How.OWNS if "delete" in found[0] else How.ENTERS
                        self._add(name, qualifier, how, line_at(found.end()))


class _Roles:
    """What the syntax tree says about the words of declarations."""

    def __init__(self, parsed: Parsed) -> None:
        self.at: dict[int, How | None] = {}  # by offset. None marks a name that is being declared.
        self.pointees: dict[str, set[str]] = defaultdict(set)  # variable or function: the types that it leads to
        self._variables: set[str] = set()
        self._types_and_methods: set[str] = set()
        captured = QueryCursor(_query(parsed.language)).captures(parsed.root).get("node", [])
        # Outer ones first: a parameter inside a template's argument knows better than the whole.
        for node in sorted(captured, key=lambda node: (node.start_byte, -node.end_byte)):
            self._visit(node)

    def is_own(self, name: str, how: How) -> bool:
        """Tells whether an unqualified name means something that the file itself declares."""
        return name in self._types_and_methods or (how is How.USES and name in self._variables)

    def _visit(self, node: Node) -> None:
        if node.type in (*_DECLARING, *_PARAMETERS):
            self._visit_declaration(node)
        elif node.type == "base_class_clause":
            for base in node.named_children:
                self._mark(base, How.DERIVES)
        elif node.type == "friend_declaration":
            self._mark(node.named_children[-1], How.REFERS)
        elif node.type == "field_initializer":
            self.at[node.start_byte] = How.USES
        elif node.type in _TEMPLATE_PARAMETERS:
            self._types_and_methods.update(text_of(name) for name in node.named_children[:1])
        elif (name := node.child_by_field_name("name")) and name.type in NAMES:
            if node.type in ("enumerator", "alias_declaration") or node.child_by_field_name("body"):
                self._types_and_methods.add(text_of(name))
                self.at[name.start_byte] = None
            elif node.next_sibling and node.next_sibling.type == ";":
                self.at[name.start_byte] = None
            if aliased := node.child_by_field_name("type"):
                self._mark(aliased, How.USES)

    def _visit_declaration(self, node: Node) -> None:
        declarators = [list(layers(one)) for one in node.children_by_field_name("declarator")]
        specifier = node.child_by_field_name("type")
        if node.has_error and node.type != "function_definition":
            return
        hows = [_how(node, parts) for parts in declarators or [[]]]
        how = next((how for how in hows if how is not How.REFERS), How.REFERS)
        is_pimpl = "unique_ptr" in text_of(specifier) and _destroys_out_of_line(node)
        types = self._mark(specifier, how, owned=How.REFERS if is_pimpl else How.OWNS)
        for parts in declarators:
            name = parts[-1]
            if name.type in NAMES:
                self.pointees[text_of(name)].update(types)
                self._declare(node, name, is_function=any(part.type == "function_declarator" for part in parts))

    def _declare(self, node: Node, name: Node, *, is_function: bool) -> None:
        is_global = node.parent is not None and node.parent.type in ("translation_unit", "declaration_list")
        is_static = text_of(node).startswith(("static", "inline", "constexpr"))
        if node.type == "type_definition" or (is_function and (name.type == "field_identifier" or is_static)):
            self._types_and_methods.add(text_of(name))
        elif is_global and not is_static and (node.type == "function_definition" or not is_function):
            # Its declaration lets the compiler check it, and may give it its linkage.
            self.at[name.start_byte] = How.DEFINES
            return
        elif is_function and not node.child_by_field_name("type"):  # a constructor, or a macro that is called
            return
        elif not is_function:
            self._variables.add(text_of(name))
        self.at[name.start_byte] = None

    def _mark(self, node: Node | None, how: How, owned: How = How.OWNS) -> list[str]:
        """Records how a type and its template arguments are used, and returns their names."""
        if node is None:
            return []
        node = last_part(node)
        if node.type == "type_identifier":
            self.at[node.start_byte] = how
            return [text_of(node)]
        if node.type == "type_descriptor":
            is_indirect = any(part.type.endswith(_INDIRECT) for part in layers(node.child_by_field_name("declarator")))
            return self._mark(node.child_by_field_name("type"), How.REFERS if is_indirect else how)
        if node.type in (*CLASSES, "enum_specifier") and not node.child_by_field_name("body"):
            return self._mark(node.child_by_field_name("name"), how)
        if node.type != "template_type":
            return []
        names = self._mark(node.child_by_field_name("name"), how)
        if how is not How.REFERS and names == ["unique_ptr"]:
            how = owned
        elif names and names[0] in _NEVER_NEED_A_SIZE:
            how = How.REFERS
        arguments = node.child_by_field_name("arguments")
        for argument in arguments.named_children if arguments else ():
            names += self._mark(argument, how)
        return names


def _how(declaration: Node, parts: list[Node]) -> How:
    """Returns what one declarator asks of the declaration's type."""
    if any(part.type.endswith(_INDIRECT) for part in parts):
        return How.REFERS
    if declaration.type == "type_definition":
        return How.USES
    if declaration.type == "function_definition":
        return How.PASSES if declaration.child_by_field_name("body") else How.REFERS
    if declaration.type in _PARAMETERS:
        if any("array" in part.type for part in parts):
            return How.HOLDS
        owner = next((up for up in ancestors(declaration) if up.type in (*_DECLARING, "lambda_expression")), None)
        has_body = owner is not None and owner.child_by_field_name("body") is not None
        # In a function's body, `Lock guard(mutex);` looks like a prototype.
        is_local = owner is not None and owner.parent is not None and owner.parent.type == "compound_statement"
        if is_local and not parts:
            return How.USES
        return How.PASSES if has_body or declaration.child_by_field_name("default_value") else How.REFERS
    is_local = declaration.parent is not None and declaration.parent.type == "compound_statement"
    is_prototype = any(part.type == "function_declarator" for part in parts) and not is_local
    return How.REFERS if is_prototype else How.HOLDS


def _destroys_out_of_line(field: Node) -> bool:
    """Tells whether the field's class leaves its destructor and all its constructors to a source file."""
    if field.type != "field_declaration" or not field.parent or field.child_by_field_name("default_value"):
        return False
    special = [
        member
        for member in field.parent.named_children
        if member.type in ("declaration", "function_definition") and not member.child_by_field_name("type")
    ]
    inline = [one for one in special if one.type == "function_definition" and "delete" not in text_of(one)]
    destructors = [one for one in special if "~" in text_of(one)]
    return not inline and 0 < len(destructors) < len(special)


@cache
def _query(language: Language) -> Query:
    kinds = (*_DECLARING, *_PARAMETERS, *_TEMPLATE_PARAMETERS, *_NAMING, *_OTHERS)
    known = [kind for kind in kinds if language.id_for_node_kind(kind, True)]
    return Query(language, "[" + " ".join(f"({kind})" for kind in known) + "] @node")
