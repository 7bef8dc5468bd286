"""A snapshot's files and their facts. A file is scanned when it is first asked about."""

import copy
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse, repeat
from typing import Self

from impact_check.graph.index import IncludeIndex
from impact_check.model.change import Snapshot
from impact_check.model.paths import Selector, is_header, nothing
from impact_check.model.sources import Layout
from impact_check.resolve import generated
from impact_check.resolve.guess import Guesser
from impact_check.resolve.listing import Listing
from impact_check.scan import facts, scanner
from impact_check.scan.scanner import Fact, Scanner
lazy from impact_check.cache import digest

_DRAFT = "="  # starts the id of a text that is only supposed


class Tree:
    """One tree is made from another by the paths that differ, so a second snapshot costs only the diff."""

    def __init__(self, snapshot: Snapshot, scanning: Scanner, layout: Layout) -> None:
        self.snapshot, self.scanner, self.layout = snapshot, scanning, layout
        self.listing = Listing(snapshot, layout, scanning.blobs.root, scanning.blobs.ignore_case)
        self._overlay: Mapping[str, str] = {}  # other blobs for some files, which need not exist
        self._drafts: Mapping[str, bytes] = {}
        self._stamps: dict[str, str] = {}  # the ids of untracked files
        self._records: dict[str, str] = {}
        self._lender: Guesser | None = None

    def updated(self, snapshot: Snapshot, touched: Collection[str]) -> Self:
        """The tree of a snapshot that differs from this one's only in the touched paths."""
        tree, old = self._copy(), self.listing
        tree.snapshot = snapshot
        untracked = (snapshot.fresh | snapshot.ambient) ^ (self.snapshot.fresh | self.snapshot.ambient)
        moved = untracked.union(path for path in touched if (path in snapshot.files) != (path in old.tracked))
        if moved or snapshot.links != self.snapshot.links:
            tree.listing = Listing(snapshot, self.layout, old.root, old.ignore_case, (old, moved))
            tree._lender = self.guesser
            if "sources" in vars(self):
                kept = filterfalse(moved.__contains__, self.sources)
                tree.sources = sorted([*kept, *filter(self.layout.is_unit, tree._own(moved))])
        else:
            vars(tree).update({name: vars(self)[name] for name in ("sources",) if name in vars(self)})
            tree.guesser = self.guesser
        relinked = [*snapshot.links, *self.snapshot.links] if tree.listing is not old else []
        tree._forget(self, {*touched, *moved, *relinked})
        return tree

    def with_blobs(self, blobs: Mapping[str, str]) -> Self:
        """The same tree with other text for some paths. No path comes or goes for includes to find."""
        tree = self._copy()
        tree._overlay, tree.guesser = {**self._overlay, **blobs}, self.guesser
        tree._forget(self, set(blobs))
        return tree

    def with_texts(self, texts: Mapping[str, bytes]) -> Self:
        """The same tree with some files edited, as a trial."""
        blobs = {path: _DRAFT + digest(text.decode("latin-1")) for path, text in texts.items()}
        drafted = copy.copy(self)
        drafted._drafts = {**self._drafts, **{blobs[path]: text for path, text in texts.items()}}
        return drafted.with_blobs(blobs)

    @cached_property
    def sources(self) -> list[str]:
        """The tracked files that the policy calls units, sorted."""
        return sorted(self._own(filter(self.layout.is_unit, self.snapshot.files)))

    @cached_property
    def guesser(self) -> Guesser:
        lender, self._lender = self._lender, None  # A long line of trees must not keep the earlier ones alive.
        return Guesser(self.listing, self.scanner, earlier=lender)

    @cached_property
    def index(self) -> IncludeIndex:
        """The includes of all sources and headers, and of whatever bears a name that one of them includes."""
        code = [*self.sources, *self._own(filter(is_header, self.snapshot.files))]
        return IncludeIndex().extended(code, self.records, self.listing.namesakes)

    def __contains__(self, path: str) -> bool:
        return path in self.listing.paths

    def matching(self, paths: Selector) -> list[str]:
        own = [*self.snapshot.files, *sorted(self.snapshot.fresh.difference(self.snapshot.files))]
        return [own[position] for position in paths.select(own)]

    def blob(self, path: str) -> str:
        if blob := self._overlay.get(path) or self.snapshot.files.get(path):
            return blob
        if path not in self.listing.paths and not path.startswith("../"):
            return ""
        if path not in self._stamps:
            self._stamps[path] = self.scanner.blobs.identify(path)
        return self._stamps[path]

    def facts(self, fact: Fact, paths: Iterable[str]) -> dict[str, str]:
        """One kind of fact for those of the paths that have a text. A link has its file's."""
        tracked, holders = self.snapshot.files, self.listing.links.holders
        wanted = list(paths)
        blobs = dict(zip(wanted, map(tracked.get, wanted, repeat("")), strict=True))
        blobs |= {path: self.blob(path) for path in filterfalse(tracked.__contains__, wanted)}
        blobs |= {path: self._overlay[path] for path in self._overlay.keys() & blobs.keys()}
        linked = {link: holders[link] for link in holders.keys() & blobs.keys()}
        unasked = {holder for holder in linked.values() if holder and holder not in blobs}
        for link, holder in linked.items():
            del blobs[link]
            blobs.update({holder: self.blob(holder)} if holder else {})
        if not all(blobs.values()):
            blobs = {path: blob for path, blob in blobs.items() if blob}
        drafted = [path for path in self._overlay.keys() & blobs.keys() if blobs[path] in self._drafts]
        drafts = {path: fact(path, self._drafts[blobs.pop(path)]) for path in drafted}
        found = self.scanner.scan(fact, blobs)
        found |= drafts
        found |= {link: found[holder] for link, holder in linked.items() if holder in found}
        for path in unasked:
            found.pop(path, None)
        return found

    def records(self, paths: Iterable[str]) -> dict[str, str]:
        """Each file's record, scanning all those at once that need it."""
        wanted = list(paths)
        if unknown := list(filterfalse(self._records.__contains__, wanted)):
            self._records.update(dict.fromkeys(unknown, facts.EMPTY_RECORD))
            self._records.update(self.facts(scanner.includes, unknown))
        return dict(zip(wanted, map(self._records.__getitem__, wanted), strict=True))

    def lines(self, path: str) -> list[str]:
        """The lines of the file's record."""
        return facts.lines_in(self._records.get(path) or self.records([path])[path])

    def contents(self, path: str) -> bytes:
        blob = self.blob(holder := self.holder(path))
        if not blob or self.is_link(holder) or blob in self._drafts:
            return self._drafts.get(blob, b"")
        return b"".join(contents for _, contents in self.scanner.blobs.read({holder: blob}))

    def sizes(self, paths: Collection[str]) -> list[int]:
        own = [path for path in paths if not (self.is_untracked(path) or self.is_link(path))]
        records = self.records(own)
        return [facts.size_in(records.get(path, facts.EMPTY_RECORD)) for path in paths]

    def is_tracked(self, path: str) -> bool:
        return path in self.snapshot.files

    def is_untracked(self, path: str) -> bool:
        return path in self.snapshot.ambient or path.startswith("../")

    def is_built(self, path: str) -> bool:
        return path in self.snapshot.ambient

    def holder(self, path: str) -> str:
        return self.listing.links.holders.get(path) or path

    def links(self) -> Mapping[str, Sequence[str]]:
        return self.listing.links.aliases

    def is_link(self, path: str) -> bool:
        return path in self.snapshot.links

    def products(self, path: str) -> set[str]:
        return {name.lower() for name in generated.products(path, self.layout)}

    def _own(self, paths: Iterable[str]) -> Iterable[str]:
        """Those that are tracked and not excluded."""
        tracked = filter(self.snapshot.files.__contains__, paths)
        return tracked if self.layout.is_excluded is nothing else filterfalse(self.layout.is_excluded, tracked)

    def _copy(self) -> Self:
        tree = copy.copy(self)
        for memo in ("sources", "guesser", "index"):
            vars(tree).pop(memo, None)
        return tree

    def _forget(self, original: Self, stale: set[str]) -> None:
        """Finishes a copy, by dropping what it knows of the stale files and of the links to them."""
        stale = stale.union(*(side.links().get(path, ()) for side in (self, original) for path in stale))
        self._records = original._records.copy()
        for path in stale:
            self._records.pop(path, None)
        if "index" in vars(original):
            old = original.index
            named = [path for path in stale if not old.lines_naming.keys().isdisjoint(self.listing.names([path]))]
            code = [path for path in self._own(stale) if self.layout.is_unit(path) or is_header(path)]
            wanted = sorted(filter(self.__contains__, {*named, *code, *(old.records.keys() & stale)}))
            self.index = old.extended(wanted, self.records, self.listing.namesakes, without=stale)
