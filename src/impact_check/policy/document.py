"""YAML as plain data, with the line of every place in it.

Scalars stay text. YAML's guesses would read a folder named `no` as false, and the limit `010` as 8.
"""

from contextlib import suppress

import yaml

from impact_check.model.errors import CheckError
lazy from impact_check.policy.schema import Rules, Sources

MAX_NODES = 100_000  # once aliases are expanded
MAX_DEPTH = 20

_NULL = "tag:yaml.org,2002:null"
_TOO_DEEP = f"The policy is nested more than {MAX_DEPTH} deep. Look for an alias that holds itself."


def read_document(text: str, name: str) -> tuple[object, dict[str, int]]:
    lines: dict[str, int] = {}
    budget = iter(range(MAX_NODES))

    def refuse(node: yaml.Node, problem: str) -> CheckError:
        return CheckError(f"{name}:{node.start_mark.line + 1}: {problem}")

    def plain(node: yaml.Node, place: str, depth: int) -> object:
        lines.setdefault(place, node.start_mark.line + 1)
        if next(budget, None) is None:
            raise refuse(node, f"The policy expands to over {MAX_NODES:,} values. Use fewer aliases.")
        if depth > MAX_DEPTH:
            raise refuse(node, _TOO_DEEP)
        if not node.tag.startswith("tag:yaml.org,2002:"):
            raise refuse(node, f'YAML reads {node.tag} as a tag. Put it in quotes: "{node.tag}"')
        if isinstance(node, yaml.SequenceNode):
            return [plain(item, f"{place}[{at}]", depth + 1) for at, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return None if node.tag == _NULL else node.value
        own: dict[str, object] = {}
        merged: dict[str, object] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise refuse(key, "Expected a plain key. If this value starts with {, put it in quotes.")
            inner = f"{place}.{key.value}".removeprefix(".")
            if key.value in own:
                raise refuse(key, f"{inner}: This key is already given on line {lines[inner]}. Merge the two.")
            lines[inner] = key.start_mark.line + 1
            own[key.value] = plain(value, inner, depth + 1)
            if own[key.value] is None and key.value in ("warn", "fail"):
                raise refuse(key, f"{inner}: This limit is empty. Give it a value, or remove it.")
        if "<<" in own:
            given = own.pop("<<")
            for other in reversed(given) if isinstance(given, list) else [given]:
                if not isinstance(other, dict):
                    raise refuse(node, "<< merges keys with values, and this alias has none.")
                merged |= other
        # A section whose entries are all commented out is as good as absent.
        return {key: value for key, value in (merged | own).items() if value is not None or not _is_key(key)}

    try:
        root = _compose(text)
    except RecursionError as error:
        raise CheckError(f"{name}:1: {_TOO_DEEP}") from error
    except yaml.YAMLError as error:
        raise CheckError(_syntax_error(error, text, name)) from error
    return root and plain(root, "", 0), lines


def _compose(text: str) -> yaml.Node | None:
    """Returns the document's nodes. libyaml parses several times faster, but Python's parser explains faults better."""
    root: yaml.Node | None
    if yaml.__with_libyaml__:

        class Loader(yaml.composer.Composer, yaml.CSafeLoader):
            """The composer in C has no limit on recursion, so deep nesting would crash it."""

            def __init__(self, stream: str) -> None:
                yaml.CSafeLoader.__init__(self, stream)
                yaml.composer.Composer.__init__(self)

        with suppress(yaml.YAMLError):
            root = yaml.compose(text, Loader)
            return root
    root = yaml.compose(text, yaml.SafeLoader)
    return root


def _is_key(word: str) -> bool:
    return word in Rules.__struct_fields__ or word in Sources.__struct_fields__


def _syntax_error(error: yaml.YAMLError, text: str, name: str) -> str:
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        return f"{name}:{line}: This line holds a control character. Remove it."
    advice = "Check the indentation, brackets and quotes here and just above."
    if "alias" in f"{error.context} {error.problem}":
        advice = 'Put a glob that starts with * in quotes: "*.c"'
    elif "'\\t'" in str(error.problem):
        advice = "YAML takes spaces, not tabs."
    return f"{name}:{error.problem_mark.line + 1}: Not valid YAML: {error.problem}. {advice}"
