"""Any output may end up in a GitHub log, where `::` at the start of a line and `##[` anywhere are commands."""

import re


def inert(text: str) -> str:
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1\\::", text).replace("##[", "##\\[")


def inert_json(text: str) -> str:
    """The same data, since these characters can stand only in a string."""
    return text.replace("##[", "##\\u005b")
