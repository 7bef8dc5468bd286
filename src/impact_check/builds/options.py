"""Reads the words of a command as options, by the table of its compiler."""

import os
import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct, structs

from impact_check.builds.relocation import Relocation
from impact_check.builds.syntaxes import GCC, MSVC, Kind, Syntax
from impact_check.builds.words import read_words
from impact_check.model.errors import CheckError

MAX_RESPONSE_FILES = 100  # for one command, however they nest

# How each word that is meant for a later stage is written.
_WRAPPERS: dict[Kind, tuple[str, ...]] = {
    "for preprocessor": ("-Xpreprocessor", ""),
    "for clang": ("-Xclang", ""),
    "for clang driver": ("/clang:",),
    "for host": ("-Xcompiler", ""),
}
_INDIRECT = {"response", "config", "end", *_WRAPPERS}
_LIST_ITEM = re.compile(r'(?:"[^"]*"|\\,|[^,])+')


class Option(Struct, frozen=True, gc=False):
    """One flag with its value, or one input."""

    kind: Kind
    flag: str  # as written, with any `=`
    value: str = ""
    is_apart: bool = False  # The value is a word of its own.
    wrapper: tuple[str, ...] = ()  # what stands before each of its words; the last part is joined to the word

    @property
    def words(self) -> list[str]:
        """The words that say this on a command line."""
        own = [self.flag, self.value] if self.is_apart else [self.flag + self.value]
        if not self.wrapper:
            return own
        return [part for word in own for part in (*self.wrapper[:-1], self.wrapper[-1] + word)]


class OptionReader:
    """Reads the options of one command, and notes the files that it opens for them."""

    def __init__(self, directory: str, relocation: Relocation, windows: bool, skipped: tuple[Kind, ...]) -> None:
        self._directory, self._relocation, self._windows, self._skipped = directory, relocation, windows, skipped
        self.files: list[str] = []
        self.missing: list[str] = []

    def read(self, words: list[str], syntax: Syntax) -> list[Option]:
        """Returns the options in the order in which they take effect, without the kinds that are skipped."""
        configured: list[Option] = []
        options: list[Option] = []
        passed_on: dict[Kind, list[str]] = {}
        meanings = _meanings(syntax, self._skipped)
        ahead = iter(self._expanded(words) if "\0@" in "\0" + "\0".join(words) else words)
        for word in ahead:
            if (option := meanings[word]) is None:
                continue
            if option.is_apart:
                if (value := next(ahead, None)) is None or option.kind in self._skipped:
                    continue
                option = Option(option.kind, option.flag, value, True)
            if option.kind not in _INDIRECT:
                options += _items(option) if option.kind in syntax.lists else (option,)
            elif option.kind == "end":
                options += [Option("input", "", word) for word in ahead]
            elif option.kind == "config":
                configured += self.read(self._words_in(option.value), syntax)
            elif option.kind == "response":
                for item in _items(option) if option.kind in syntax.lists else (option,):
                    options += self.read(self._words_in(item.value), syntax)
            else:
                passed_on.setdefault(option.kind, []).extend(_passed_on(option))
        for kind, inner in passed_on.items():
            options += self._read_passed_on(inner, kind)
        return configured + options

    def _read_passed_on(self, words: list[str], kind: Kind) -> list[Option]:
        syntax = MSVC if kind == "for host" and self._windows else GCC
        options = (option for option in self.read(words, syntax) if option.kind not in ("input", "output"))
        # One that was wrapped twice cannot be written again.
        return [
            structs.replace(option, kind="unknown" if option.wrapper else option.kind, wrapper=_WRAPPERS[kind])
            for option in options
        ]

    def _expanded(self, words: list[str]) -> Iterator[str]:
        for word in words:
            yield from self._expanded(self._words_in(word[1:])) if word.startswith("@") else (word,)

    def _words_in(self, name: str) -> list[str]:
        if len(self.files) >= MAX_RESPONSE_FILES:
            raise CheckError(f"{name} leads to over {MAX_RESPONSE_FILES} response files. Does one name itself?")
        self.files.append(path := self._relocation.locate(self._directory, name))
        if os.path.isfile(path) and os.access(path, os.R_OK):
            return read_words(path, self._windows)
        if not name.endswith(".modmap"):  # CMake writes these during the build, and they hold no folders or macros.
            self.missing.append(name)
        return []


class _Meanings(dict[str, Option | None]):
    """What each word means by itself; None if it is skipped. A build repeats the same few hundred words."""

    def __init__(self, syntax: Syntax, skipped: tuple[Kind, ...]) -> None:
        self._syntax, self._skipped = syntax, skipped

    def __missing__(self, word: str) -> Option | None:
        option = _meaning(word, self._syntax)
        self[word] = None if option.kind in self._skipped and not option.is_apart else option
        return self[word]


_meanings = cache(_Meanings)


def _meaning(word: str, syntax: Syntax) -> Option:
    for flag in syntax.flags.get(word[:2], ()):
        if not word.startswith(flag.name):
            continue
        rest = word[len(flag.name) :]
        if not rest or flag.form == "*":
            return Option(flag.kind, flag.name, rest, is_apart=flag.form == "{}")
        if not flag.form:
            continue
        is_long = flag.name.startswith("--")
        if rest[0] == "=" and (is_long or syntax is not GCC or flag.kind == "specs"):  # gcc's -I=x is in the sysroot.
            return Option(flag.kind, flag.name + "=", rest[1:])
        if not is_long:
            return Option(flag.kind, flag.name, rest)
    is_for_the_shell = word.startswith(("$", "`"))  # It would become flags.
    is_slashed_flag = word[:1] in syntax.leads and word.count("/") == 1 and "." not in word
    is_flag = word.startswith("-") or is_slashed_flag or is_for_the_shell
    return Option("unknown", word) if is_flag else Option("input", "", word)


def _items(option: Option) -> list[Option]:
    return [structs.replace(option, value=item) for item in _LIST_ITEM.findall(option.value)]


def _passed_on(option: Option) -> list[str]:
    if option.kind == "for host":
        return option.value.replace(",", " ").replace('"', "").split()
    return option.value.split(",") if option.flag == "-Wp," else [option.value]
