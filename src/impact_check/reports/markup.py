"""Users' text in GitHub's Markdown, where it must not become markup, a link, a mention or a log command."""

import re

from impact_check.model.words import printable

_LONGEST = 400  # characters of any one text
_FIT_FOR_BACKTICKS = re.compile(r'(?!.*::)[\w ./+*#":,()=-]+(?: <[\w./+-]+>)?')
_SPECIAL = re.compile(r"[^\w ./,+=()-]|_|(?<=www)\.")
_TOKEN = re.compile(
    r"""
    ([("]*)                                        # opening punctuation
    (   \#\s*\w+\s*(?:"[^"]*"|<[^>]*>)             # an include directive
      | [\w-]+:\ <reason>                          # a trailer to fill in
      | `(?P<command>impact-check\ [^`]+)`         # a command in backticks
      | \S+?                                       # a word
    )
    (?P<after>[)",;:.]*) (?=\s|$)
    """,
    re.VERBOSE,
)
_PLAIN_WORD = re.compile(r"[+-]?[^\W_]+(?:[-'][^\W_]+|[.,]\d+)*%?")


def clipped(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}...{text[-_LONGEST // 4 :]}"


def code(text: str) -> str:
    """Backticks alone cannot hold every text, least of all in a table."""
    text = clipped(text)
    if _FIT_FOR_BACKTICKS.fullmatch(text):
        return f"`{text}`"
    return f"<code>{_SPECIAL.sub(lambda found: f'&#{ord(found[0])};', text)}</code>"


def prose(text: str) -> str:
    """Whatever is not a plain word or figure is set as code: escaping alone would not stop a mention."""

    def token(found: re.Match[str]) -> str:
        before, word, after = found[1], found["command"] or found[2], found["after"]
        return before + (word if _PLAIN_WORD.fullmatch(word) else code(word)) + after

    return _TOKEN.sub(token, clipped(text))


def mermaid_label(text: str) -> str:
    """In quotes. Mermaid reads HTML and Markdown in a label, such as the underscores of `__config__`."""
    escaped = re.sub(r"[^\w ./(),+-]|(?<![^\W_])_|_(?![^\W_])", lambda found: f"#{ord(found[0])};", printable(text))
    return f'"{escaped}"'
