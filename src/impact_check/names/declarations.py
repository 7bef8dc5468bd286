"""Finds the names that a file declares at namespace scope."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from impact_check.names.outline import Declaration, Kind, Opening
from impact_check.names.syntax import CLASSES, NAMES, Parsed, ancestors, last_part, layers, text_of

type Scope = tuple[str, ...]

_WORD = re.compile(r"\b[A-Za-z_]\w*")
_UNQUALIFYING = re.compile(r"\b[A-Za-z_]\w*\b(?!\s*::)")
_WRAPPERS = ("translation_unit", "declaration_list", "linkage_specification", "template_declaration", "ERROR")
_STATEMENTS = ("declaration", "type_definition", "function_definition")
# With one of these before its name, a definition gives the linker nothing that the program could miss.
_NOT_EMITTED = re.compile(r"inline|\b(?:const\w*|extern|typedef)\b|\b[A-Z_][A-Z0-9_]{2,}\b")
# In code that did not parse: a name where a declared one would stand.
_MAYBE_DECLARED = re.compile(
    r"""
      \b (?:class|struct|union|enum|using) \s+ (\w+) \s* (?: final\b | [{=] | :(?!:) )
    | (?: [\w>] \s+ | [*&}] \s* ) ([A-Za-z_]\w*) \s* [(;=\[]
    | \( \s* \* \s* (\w+) \s* \)
    """,
    re.VERBOSE,
)
_INNERMOST_BRACES = re.compile(r"\{[^{}]*\}")


class Declared:
    """What one walk over the top of a file finds."""

    def __init__(self, parsed: Parsed) -> None:
        self.declarations: list[Declaration] = []
        self.effect = ""
        self._code = parsed.code
        hidden = [parsed.code[start:end] for start, end in parsed.hidden]
        # A namespace that a macro opens cannot be written out again.
        self._knows_scopes = not any(re.search(r"NAMESPACE|\bNS_|_NS\b", text) for text in hidden)
        for node, scope in _statements(parsed.root):
            self._add_statement(node, scope)
        for start, end in parsed.hidden:
            around = parsed.root.descendant_for_byte_range(start, end)
            if around and around.type in _WRAPPERS:
                self._add_arguments(parsed.code[start:end], _scope_of(around))
        self.openings = list(_openings(parsed.root, ()))

    def _add(self, name: str, kind: Kind, scope: Scope) -> None:
        self.declarations.append(Declaration(name, kind, scope))

    def _add_statement(self, node: Node, scope: Scope) -> None:
        if node.type in (*CLASSES, "enum_specifier"):
            self._add_type(node, scope, stands_alone=True)
        elif node.type in _STATEMENTS:
            if specifier := node.child_by_field_name("type"):
                self._add_type(specifier, scope, stands_alone=False)
            for declarator in node.children_by_field_name("declarator"):
                self._add_declarator(node, list(layers(declarator)), scope)
        elif node.type in ("alias_declaration", "concept_definition", "namespace_alias_definition"):
            self._add(text_of(node.child_by_field_name("name")), Kind.OTHER, scope)
        elif node.type == "using_declaration" and "namespace" not in text_of(node).split():
            self._add(text_of(last_part(node.named_children[-1])), Kind.OTHER, scope)
        elif node.type in ("expression_statement", "macro_type_specifier"):
            self._add_arguments(text_of(node), scope)
        if node.is_error or (node.has_error and node.type not in CLASSES):
            self._add_guesses(text_of(node), scope)

    def _add_arguments(self, call: str, scope: Scope) -> None:
        """A macro that is called outside any function may declare what it is given."""
        name, _, arguments = call.partition("(")
        words = re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)\s*(?=[,)])", arguments)
        if arguments and not name.strip().isupper():  # a function whose return type was taken for a macro
            words += _WORD.findall(name)
        for word in words:
            self._add(word, Kind.OTHER, scope)

    def _add_extension(self, name: Node, scope: Scope) -> None:
        """`Stack<T>::push` extends Stack, and `std::hash<Engine>` extends Engine."""
        plain = _WORD.findall(re.sub(r"<.*>", "", text_of(name), flags=re.DOTALL))
        is_specialization = last_part(name).type.startswith("template")
        extended = _UNQUALIFYING.findall(text_of(last_part(name)))[1:] if is_specialization else plain[-2:-1]
        template = next((up for up in ancestors(name) if up.type == "template_declaration"), None)
        parameters = _WORD.findall(text_of(template.child_by_field_name("parameters"))) if template else []
        extended = [word for word in extended if word not in (*parameters, "std")] or plain[-1:]
        # What extends the file's own class comes with that class.
        own = {one.name for one in self.declarations if one.kind is Kind.CLASS}
        if own.isdisjoint([*plain, *extended]):
            for word in extended:
                self._add(word, Kind.EXTENSION, scope)

    def _add_guesses(self, text: str, scope: Scope) -> None:
        if not re.search(r"\b(?:namespace|extern)\b[^;]*\{", text):
            text = _without_bodies(text)
        for found in _MAYBE_DECLARED.finditer(text):
            self._add(found[1] or found[2] or found[3], Kind.OTHER, scope)

    def _add_declarator(self, statement: Node, parts: list[Node], scope: Scope) -> None:
        name = parts[-1]
        if name.type in ("qualified_identifier", "template_function"):
            self._add_extension(name, scope)
        elif name.type in (*NAMES, "primitive_type"):
            self._add(text_of(name), Kind.OTHER, scope)
        if statement.has_error or statement.type == "type_definition" or _template_of(statement):
            return
        # From the last statement on, so that hidden macros are seen too.
        before = statement.prev_sibling
        head = self._code[before.end_byte if before else 0 : name.start_byte]
        is_function = any(part.type == "function_declarator" for part in parts)
        if _NOT_EMITTED.search(head) or not statement.child_by_field_name("type"):
            return
        if statement.type == "function_definition" and "static" not in head:
            self.effect = self.effect or f"defines the function {text_of(name)}"
        elif not is_function and _may_run_code(statement, parts):
            self.effect = self.effect or f"defines the variable {text_of(name)}"

    def _add_type(self, node: Node, scope: Scope, *, stands_alone: bool) -> None:
        if node.type not in (*CLASSES, "enum_specifier"):
            return
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        is_enum = node.type == "enum_specifier"
        is_scoped = is_enum and node.children[1].type in ("class", "struct")
        if body and is_enum and not is_scoped:
            for enumerator in body.named_children:
                self._add(text_of(enumerator.child_by_field_name("name")), Kind.OTHER, scope)
        if name and name.type != "type_identifier":
            if body or stands_alone:
                self._add_extension(name, scope)
        elif name and body:
            forward = self._forward(node, name, scope) if is_scoped or not is_enum else ""
            kind = Kind.ENUM if is_enum else Kind.CLASS
            self.declarations.append(Declaration(text_of(name), kind, scope, forward, tuple(_members(body))))
        elif name and stands_alone:
            self.declarations.append(Declaration(text_of(name), Kind.FORWARD, scope, self._forward(node, name, scope)))
        for member in body.named_children if body and node.type != "class_specifier" else ():
            # In C, what a struct declares inside itself is global.
            inner = member.child_by_field_name("type")
            if inner and not scope and inner.type != "class_specifier" and inner.child_by_field_name("body"):
                self._add_type(inner, scope, stands_alone=False)

    def _forward(self, node: Node, name: Node, scope: Scope) -> str:
        """Returns the text that declares the type ahead, or nothing if that is not safe."""
        if not self._knows_scopes or "" in scope or scope[:1] == ("std",) or any(up.is_error for up in ancestors(node)):
            return ""
        keywords = [child.type for child in node.children[:2] if not child.is_named]
        text = " ".join([*keywords, text_of(name)])
        if base := node.child_by_field_name("base"):
            text += f" : {text_of(base)}"
        if template := _template_of(node):
            head = " ".join(self._code[template.start_byte : node.start_byte].split())
            # A default argument may be given only once, and a constraint needs its own header.
            if "=" in head or "requires" in head:
                return ""
            text = f"{head} {text}"
        return text + ";"


def _statements(root: Node) -> Iterator[tuple[Node, Scope]]:
    """Yields what stands at namespace scope, in order."""
    ahead: list[tuple[Node, Scope]] = [(root, ())]
    while ahead:
        node, scope = ahead.pop()
        if node.type == "namespace_definition":
            body = node.child_by_field_name("body")
            ahead += [(body, scope + _namespaces(node))] if body else []
            continue
        if node.type in _WRAPPERS:
            ahead += ((child, scope) for child in reversed(node.named_children))
        if node.is_error or node.type not in _WRAPPERS:
            yield node, scope


def _scope_of(node: Node) -> Scope:
    """Returns the namespaces around a node, outermost first."""
    around = [up for up in ancestors(node) if up.type == "namespace_definition"]
    return tuple(name for definition in reversed(around) for name in _namespaces(definition))


def _namespaces(definition: Node) -> Scope:
    """Returns the names that it opens. An unnamed or inline namespace is an empty string."""
    if definition.children[0].type == "inline":
        return ("",)
    return tuple(part.strip() for part in text_of(definition.child_by_field_name("name")).split("::"))


def _openings(node: Node, scope: Scope) -> Iterator[Opening]:
    for child in node.named_children:
        body = child.child_by_field_name("body")
        if child.type == "namespace_definition" and body:
            inner = scope + _namespaces(child)
            if text_of(body).split("\n")[0].strip() == "{":
                yield Opening(inner, body.start_point.row + 1)
            yield from _openings(body, inner)
        only_declares_ahead = not re.search(r"[(=]|\}\s*;|\busing\b|\btypedef\b", text_of(child))
        if not only_declares_ahead:
            return


def _members(body: Node) -> Iterator[str]:
    for member in body.named_children:
        if member.type == "template_declaration":
            yield from _members(member)
        declarators = member.children_by_field_name("declarator")
        for declarator in declarators:
            *_, name = layers(declarator)
            if name.type == "field_identifier" or member.parent != body:
                yield text_of(name)
        unnamed = member.child_by_field_name("type") if not declarators else None
        if unnamed and (inner := unnamed.child_by_field_name("body")):
            yield from _members(inner)


def _may_run_code(variable: Node, parts: list[Node]) -> bool:
    """Tells whether a constructor or an initializer may do something, such as register a plug-in."""
    specifier = variable.child_by_field_name("type")
    if text_of(parts[-1]).startswith("_") or text_of(parts[-1]).isupper():  # an attribute after a struct
        return False
    is_plain = specifier is not None and specifier.type in ("primitive_type", "sized_type_specifier", *CLASSES)
    is_data = any(part.type == "array_declarator" for part in parts) or (is_plain and "(" not in text_of(variable))
    return not is_data


def _template_of(node: Node) -> Node | None:
    return node.parent if node.parent and node.parent.type == "template_declaration" else None


def _without_bodies(text: str) -> str:
    count = 1
    while count:
        text, count = _INNERMOST_BRACES.subn("\0", text)
    return text.replace("\0", "{}")
