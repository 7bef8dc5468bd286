"""Finds and reads a policy. Every fault in it is reported with its line and the likely fix."""

import json
import os
import re
from collections.abc import Callable
from typing import Any
lazy from difflib import get_close_matches

import msgspec

from impact_check.cache import Cache, digest
from impact_check.model.errors import CheckError
from impact_check.policy.days import Day
from impact_check.policy.globs import Globs
from impact_check.policy.schema import Component, Override, Policy, Rules, json_schema
lazy from impact_check.policy.document import read_document

FILE_NAMES = (".impact-check.yaml", ".impact-check.yml")
MAX_BYTES = 1_000_000

_LIMIT_KEYS = {"rebuild", "growth", "overrides", "components"}
_SETTING_KEYS = {"waivers", "waive_by", "sources"}
_KINDS = {"object": "keys with values", "array": "a list", "str": "a single value", "null": "nothing"}


def find_policy(root: str, given: str | None, left_out: Callable[[str], bytes | None], cache: Cache) -> Policy:
    """Returns the given policy, or the one at the root. `left_out` reads a file that the checkout omits."""
    found = [
        name for name in FILE_NAMES if os.path.lexists(path := os.path.join(root, name)) or left_out(path) is not None
    ]
    if given is None and len(found) > 1:
        raise CheckError(f"Both {found[0]} and {found[1]} exist. Merge them into one.")
    if given is None and not found:
        return Policy()
    location = given or os.path.join(root, found[0])
    name = os.path.realpath(location).removeprefix(root + os.sep).replace(os.sep, "/") if given else found[0]
    try:
        with open(location, "rb") as file:
            contents: bytes | None = file.read(MAX_BYTES + 1)
    except OSError as error:
        if (contents := left_out(location)) is None:
            raise CheckError(f"Cannot read the policy {name}: {error.strerror}. Check the path.") from error
    return parse_policy(contents or b"", name, cache)


def misplaced(policy: Policy, directory: str) -> list[str]:
    """A warning if there is no policy, but the folder that the check starts in has what looks like one."""
    found = [name for name in FILE_NAMES if not policy.name and os.path.isfile(os.path.join(directory, name))]
    return [
        f"{name} in this folder is not read. Move it to the repository's root, or name it as the policy."
        for name in found
    ]


def without_rules(policy: Policy) -> list[str]:
    """Returns a warning if there is a policy, but no change could break it."""
    rules = policy.rules
    parts: list[Rules | Override | Component] = [rules, *rules.overrides, *rules.components]
    gates = [gate for part in parts for gate in (part.rebuild, part.growth)]
    has_limits = any(gate and (gate.warn or gate.fail) for gate in gates)
    others = set(Rules.__struct_fields__) - _LIMIT_KEYS - _SETTING_KEYS
    if not policy.name or has_limits or any(getattr(rules, key) != getattr(Rules(), key) for key in others):
        return []
    return [f"{policy.name} has no rules, so nothing was judged. Add a limit, such as growth: {{fail: 1%}}"]


def parse_policy(contents: bytes, name: str, cache: Cache | None = None) -> Policy:
    """Returns the policy in a file's contents, or raises an error that names the line at fault."""
    if len(contents) > MAX_BYTES:
        raise CheckError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB for a policy. Is it the right file?")
    data, lines = _read(contents.decode(json.detect_encoding(contents), "replace"), name, cache or Cache(None))
    draft = Policy(name=name, lines=lines)
    try:
        rules = msgspec.convert({} if data is None else data, Rules, dec_hook=_read_value)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        place, problem = _explain(place.strip(".`"), problem)
        raise CheckError(f"{name}:{draft.line(place)}: {place + ': ' if place else ''}{problem}") from error
    _check_the_rest(policy := Policy(rules, name, lines))
    return policy


def _read(text: str, name: str, cache: Cache) -> tuple[object, dict[str, int]]:
    """Returns the document's data and lines. They are cached, since loading YAML's library is a tenth of a check."""
    key = f"policy-{digest(text)}"
    if (document := cache.get(key, tuple[Any, dict[str, int]])) is None:
        cache.put(key, document := read_document(text, name))
    return document


def _read_value(kind: type, value: object) -> object:
    return Day.parse(value) if kind is Day else kind(value)


def _check_the_rest(policy: Policy) -> None:
    def refuse(place: str, problem: object) -> CheckError:
        return CheckError(f"{policy.name}:{policy.line(place)}: {place}: {problem}")

    names = [component.name for component in policy.rules.components]
    for position, name in enumerate(names):
        if name in names[:position]:
            raise refuse(f"components[{position}].name", f"There is already a component {name!r}. Rename one.")
    for pattern in policy.rules.sources.weights:
        try:
            Globs([pattern])
        except ValueError as error:
            raise refuse(f"sources.weights.{pattern}", error) from error
    for pattern, product in policy.rules.sources.generated.items():
        place = f"sources.generated.{pattern}"
        if re.search(r"[{}]", re.sub(r"\{(stem|name)\}", "", product)):
            raise refuse(place, "Only {stem} and {name} can stand in a generated name.")
        try:
            Globs([pattern])
        except ValueError as error:
            raise refuse(place, error) from error


def _explain(place: str, problem: str) -> tuple[str, str]:
    """msgspec's message in a user's words, and the place that it is really about."""

    def choices(word: str, known: list[str], noun: str) -> str:
        close = get_close_matches(word.lower().replace("-", "_"), known, n=1)
        return f"Did you mean {close[0]}?" if close else f"The {noun} here are {', '.join(known)}."

    expected = _schema_at(place)
    if found := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        key = found[1]
        advice = choices(key, list(expected.get("properties", ())), "keys")
        if re.search(r"^\d|:\S", key):
            advice = "Put a space after each colon, and no comma in a number."
        return f"{place}.{key}".lstrip("."), f"Unknown key. {advice}"
    if found := re.fullmatch(r"Object missing required field `(.*)`", problem):
        return place, f"The key {found[1]} is missing. Add it."
    if found := re.fullmatch(r"Invalid enum value '?(.*?)'?", problem, re.DOTALL):
        return place, f"{found[1]!r} is not known. {choices(found[1], expected.get('enum', []), 'values')}"
    if "matching regex" in problem:
        return place, "This must not be empty."
    if found := re.fullmatch(r"Expected `(\w+).*`, got `(\w+)`", problem):
        keys = list(expected.get("properties", ()))
        example = f" such as {{{keys[0]}: ...}}" if keys else " in [brackets]" if found[1] == "array" else ""
        return (
            place,
            f"Expected {_KINDS.get(found[1], found[1])}{example}, not {_KINDS.get(found[2], found[2])}.",
        )
    return place, problem


def _schema_at(place: str) -> dict[str, Any]:
    schema = json_schema()

    def resolved(node: dict[str, Any]) -> dict[str, Any]:
        node = next((option for option in node.get("anyOf", ()) if option.get("type") != "null"), node)
        return schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    node = resolved(schema)
    for step in re.findall(r"\[[^]]*\]|[^.[]+", place):
        node = resolved(node.get("items", {}) if step.startswith("[") else node.get("properties", {}).get(step, {}))
    return node
