"""Works out what each file needs once an include is cut: a smaller header, a forward declaration, or nothing."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cache, partial

from msgspec import Struct, structs

from impact_check.mending import roles
from impact_check.mending.codebase import Codebase, Cut
from impact_check.mending.loss import Loss, Offer
from impact_check.model.paths import Matcher, is_external, is_source, name_of, nothing
from impact_check.model.walk import walk
from impact_check.names.outline import Declaration, How, Kind, Use


class Need(Struct, frozen=True):
    """Something that a file had through the cut include, and must now have for itself."""

    path: str
    header: str  # the one to include, or else the one whose declaration to repeat
    reason: str  # such as "car.h:7 holds an Engine by value"
    name: str = ""
    forward: Declaration | None = None
    has_alternatives: bool = False  # Another header, or a declaration, could serve as well.


class Plan(Struct, frozen=True):
    cut: Cut
    loss: Loss
    needs: list[Need] = []  # The includer's own come first. Several may name one header.
    obstacle: str = ""  # why the line must stay

    def added(self) -> dict[str, list[str]]:
        """Returns the headers that each file must include."""
        added: dict[str, dict[str, None]] = {}
        for need in self.needs:
            if not need.forward:
                added.setdefault(need.path, {})[need.header] = None
        return {path: list(headers) for path, headers in added.items()}

    def edges(self) -> dict[str, list[str]]:
        """Returns the includes of each file whose includes change."""
        added = {self.cut.path: [], **self.added()}
        return {path: [*self.loss.targets(path), *headers] for path, headers in added.items()}


def plan_includer(codebase: Codebase, cut: Cut, *, is_named: bool = False) -> Plan:
    """Returns what the file with the line needs, or why the line must stay.

    A line that the user named is tried even where only the compiler can tell whether it is spare.
    """
    return first_look(codebase, cut, is_named=is_named) or _plan_alone(Loss(codebase, cut), may_guess=not is_named)


def first_look(codebase: Codebase, cut: Cut, *, is_named: bool = False) -> Plan | None:
    """Returns why the line must stay, if the includer and the target alone show that. For most lines they do."""
    loss = Loss(codebase, cut, "target")
    include = codebase.include_of(cut.path, cut.target, cut.line)
    if not include or not codebase.outline(cut.path).is_read:
        return Plan(cut, loss, obstacle=f"{cut.place} is not an include that names its file in plain text")
    obstacle = roles.reason_to_keep(codebase, cut, include)
    if obstacle := obstacle or ("" if is_named else roles.reason_not_to_offer(codebase, cut, include)):
        return Plan(cut, loss, obstacle=obstacle)
    plan = _plan_alone(loss, may_guess=False)
    return plan if plan.obstacle and not plan.needs[0].has_alternatives else None


def _plan_alone(loss: Loss, *, may_guess: bool) -> Plan:
    path = loss.cut.path
    finder = _Finder(loss, loss.targets(path).__contains__)
    needs = [*finder.needs_of(path), *_effects(loss)]
    plan = _checked(Plan(loss.cut, loss, _without_repeats(needs)))
    if plan.obstacle or not may_guess:
        return plan
    needs += finder.needs_through(path, loss.kept)
    return _checked(Plan(loss.cut, loss, _without_repeats(needs)))


def plan_dependents(plan: Plan, *, is_compiled: Matcher = nothing, known: Iterable[Need] = ()) -> Plan:
    """Returns the plan with the needs of the files that read the includer.

    Nothing is guessed for a file that `is_compiled`, since the compiler will tell. `known` has what it has told so far.
    """
    loss, needs = plan.loss, [*plan.needs, *known]
    supply = _Supply(loss)
    for need in needs:
        supply.add(need)
    for path in _dependents(loss):
        if loss.cut.target in loss.targets(path):  # Under whatever #if, it has said when it needs the header.
            continue
        finder = _Finder(loss, partial(supply.has, path))
        found = list(finder.needs_of(path))
        if not is_compiled(path):
            found += finder.needs_through(path, [loss.cut.path])
        # The file may have the header that leads to an inner one, without being sure to get that.
        for need in [need for need in _without_repeats(found) if need.forward or not supply.has(path, need.header)]:
            needs.append(need)
            supply.add(need)
    return _checked(Plan(plan.cut, loss, needs))


def _checked(plan: Plan) -> Plan:
    """Returns the plan, with an obstacle if one of its needs cannot be met."""
    codebase, cut = plan.loss.codebase, plan.cut
    include = codebase.include_of(cut.path, cut.target, cut.line)
    own = [need for need in plan.needs if (need.path, need.header) == (cut.path, cut.target) and not need.forward]
    if own:
        own.sort(key=lambda need: need.has_alternatives)
        return Plan(cut, plan.loss, own, own[0].reason)
    cannot_move = include is not None and include.conditional and not include.condition
    for need in plan.needs:
        if not codebase.is_editable(need.path):
            return Plan(cut, plan.loss, [need], f"{need.reason}, and is generated or excluded by the policy")
        if cannot_move and need.path != cut.path and not need.forward:
            return Plan(cut, plan.loss, [need], f"{need.reason}, and would need the #if around {cut.place} too")
    return plan


def _effects(loss: Loss) -> Iterator[Need]:
    """Yields the lost headers that may matter although none of their names is used."""
    codebase, path = loss.codebase, loss.cut.path
    settings = {one.name for one in codebase.outline(path).declarations if one.kind is Kind.MACRO}
    for header in loss.files:
        outline = codebase.outline(header)
        tested = sorted(settings.intersection(use.name for use in outline.uses if use.how is How.TESTS))
        if not outline.is_read:
            reason = "is too large to look into"
        elif roles.is_configuration(codebase, header):
            reason = "is a configuration header"
        elif tested and is_source(path):
            reason = f"tests {tested[0]}, which {name_of(path)} defines"
        else:
            reason = outline.effect
        if reason:
            yield Need(path, loss.face(header), f"{name_of(header)} {reason}")


def _without_repeats(needs: list[Need]) -> list[Need]:
    """Returns one file's needs, less the forward declarations of what it will include anyway."""
    included = {need.header for need in needs if not need.forward}
    return [need for need in needs if not need.forward or need.header not in included]


def _dependents(loss: Loss) -> list[str]:
    """Returns the files that read the includer, each after those that it includes."""
    codebase, finished = loss.codebase, []
    seen = {loss.cut.path}
    stack = [(loss.cut.path, iter(codebase.includers(loss.cut.path)))]
    while stack:
        _, includers = stack[-1]
        following = next((one for one in includers if one not in seen), None)
        if following is None:
            finished.append(stack.pop()[0])
        else:
            seen.add(following)
            stack.append((following, iter(codebase.includers(following))))
    return finished[-2::-1]


def _key(declaration: Declaration) -> Hashable:
    return declaration.scope, declaration.name


class _Supply:
    """Which of the lost headers and declarations each file still gets, by some other way."""

    def __init__(self, loss: Loss) -> None:
        self._loss = loss
        self._sure_includers, self._unsure = cache(self._find_sure_includers), cache(loss.codebase.unsure)
        self._holders: dict[Hashable, set[str]] = {}
        self._added: dict[Hashable, list[str]] = {}  # header or declaration: the files that are given it

    def has(self, path: str, key: Hashable) -> bool:
        if key not in self._holders:
            self._holders[key] = set()
            self._spread(self._holders[key], [key] if isinstance(key, str) else self._added.get(key, []))
        return path in self._holders[key] or key in self._loss.targets(path)

    def add(self, need: Need) -> None:
        key = _key(need.forward) if need.forward else need.header
        self._added.setdefault(key, []).append(need.path)
        for other, holders in self._holders.items():
            if other == key or key in holders:
                self._spread(holders, [need.path])

    def _spread(self, holders: set[str], starts: list[str]) -> None:
        ahead = [path for path in starts if path not in holders]
        holders.update(ahead)
        for path in ahead:
            for includer in (*self._sure_includers(path), *self._added.get(path, ())):
                if includer not in holders:
                    holders.add(includer)
                    ahead.append(includer)

    def _find_sure_includers(self, path: str) -> list[str]:
        codebase, cut = self._loss.codebase, self._loss.cut
        sure = [one for one in codebase.includers(path) if path not in self._unsure(one)]
        return [one for one in sure if one != cut.path] if path == cut.target else sure


class _Finder:
    """Matches one file's uses with what is lost. `has` tells whether it still gets a header or a declaration."""

    def __init__(self, loss: Loss, has: Callable[[Hashable], bool]) -> None:
        self._loss, self._has = loss, has

    def needs_of(self, path: str) -> Iterator[Need]:
        loss, outline = self._loss, self._loss.codebase.outline(path)
        uses = loss.uses_in(outline)
        declared = {one.name for one in outline.declarations if one.kind is Kind.FORWARD} if uses else ()
        for use in uses:
            if use.name in loss.by_name and not (use.name in declared and use.how is How.REFERS):
                for offer, is_forward in self._chosen(path, use, loss.offers(use)):
                    header = offer.header if is_forward else loss.face(offer.header)
                    if use.how is How.CALLS and offer.declaration.kind is Kind.CLASS:
                        use = structs.replace(use, how=How.MAKES)
                    yield _need(path, use, header, offer.declaration if is_forward else None)
            for headers in loss.library_headers(use, outline):
                if not any(map(self._has, headers)):
                    # What stands before `::` may be a namespace.
                    plain = structs.replace(use, how=How.USES) if use.how is How.ENTERS else use
                    need = _need(path, plain, self._library_header(headers))
                    yield structs.replace(need, has_alternatives=len(headers) > 1)

    def needs_through(self, path: str, others: Iterable[str]) -> Iterator[Need]:
        """Yields the lost classes that the file seems to reach into, by way of a pointer that another file declares.

        `car.engine()->start()` never names Engine.
        """
        loss, outline = self._loss, self._loss.codebase.outline(path)
        named = outline.accessed.union(use.name for use in outline.uses) if outline.accessed else frozenset()
        for other in others if named else ():
            leads = loss.codebase.outline(other).leads
            for name in sorted(leads.keys() & loss.by_name.keys()):
                for offer in loss.by_name[name] if leads[name] & named else ():
                    members = outline.accessed.intersection(offer.declaration.members)
                    if members and not self._has(offer.header):
                        reason = f"{name_of(path)} seems to use {name}::{min(members)}"
                        yield Need(path, loss.face(offer.header), reason, name)

    def _chosen(self, path: str, use: Use, offers: list[Offer]) -> Iterator[tuple[Offer, bool]]:
        """Yields the offers that the use needs, and whether a forward declaration of each would do."""
        types = [offer for offer in offers if offer.declaration.kind in (Kind.CLASS, Kind.ENUM, Kind.FORWARD)]
        macros = [offer for offer in offers if offer.declaration.kind is Kind.MACRO]
        if types:
            yield from self._chosen_type(path, use, types)
        if macros and not any(self._has(offer.header) for offer in macros):
            yield macros[0], False
        for offer in offers:
            # All overloads and specializations, since the compiler would quietly pick another.
            is_other = offer.declaration.kind is Kind.OTHER and not (use.qualifier == "struct" and types)
            is_extension = offer.declaration.kind is Kind.EXTENSION and use.how is not How.REFERS
            if (is_other or is_extension) and not self._has(offer.header):
                yield offer, False

    def _chosen_type(self, path: str, use: Use, offers: list[Offer]) -> Iterator[tuple[Offer, bool]]:
        definitions = [offer for offer in offers if offer.declaration.kind is not Kind.FORWARD]
        if any(self._has(offer.header) for offer in definitions):
            return
        is_enum = all(offer.declaration.forward.startswith("enum") for offer in offers)
        by_value = use.how in (How.HOLDS, How.PASSES)
        if definitions and not (use.how is How.REFERS or (is_enum and by_value)):
            yield definitions[0], False
            return
        is_declared = any(self._has(offer.header) or self._has(_key(offer.declaration)) for offer in offers)
        if not is_declared and (use.how in (How.REFERS, How.USES, How.EXPANDS) or is_enum):
            yield self._cheapest(path, definitions, offers)

    def _cheapest(self, path: str, definitions: list[Offer], offers: list[Offer]) -> tuple[Offer, bool]:
        """Returns the best way to declare a type: the project's header of forward declarations, if it has one."""
        codebase, cut = self._loss.codebase, self._loss.cut
        if definitions and is_source(path):
            return definitions[0], False
        for offer in offers:
            is_for_that = any(word in name_of(offer.header).lower() for word in ("fwd", "forward"))
            if is_for_that and offer.declaration.kind is Kind.FORWARD and offer.header != cut.target:
                return offer, False
        best = (definitions or offers)[0]
        # Another library may turn its class into an alias or move it into an inline namespace.
        is_ours = roles.is_own(codebase, best.header)
        is_one_type = len({_key(offer.declaration) for offer in offers}) == 1
        return best, bool(best.declaration.forward) and is_ours and is_one_type

    def _library_header(self, headers: list[str]) -> str:
        """Returns the one to include, of several that would do."""
        loss = self._loss
        lost = next(header for header in headers if header in loss.files)
        face = loss.face(lost)
        if not is_external(face):  # It is included under a condition, which that file knows.
            return face
        return headers[0] if headers[0] == "<iosfwd>" else lost


def _need(path: str, use: Use, header: str, forward: Declaration | None = None) -> Need:
    return Need(path, header, f"{name_of(path)}:{use.line} {use.phrase}", use.written, forward, use.how is How.REFERS)


def without_spare_declarations(plan: Plan, known: Collection[Need] = ()) -> Plan:
    """Returns the plan without the forward declarations of types that the file still gets in another way.

    A header relies only on another's definition. What the compiler asked for, in `known`, stays: the other way may come
    too late. This reads every file below, so it is left until a cut is chosen.
    """
    codebase, edges = plan.loss.codebase, plan.edges()

    @cache
    def declared(path: str) -> set[Hashable]:
        read = walk([path], lambda file: edges[file] if file in edges else codebase.sure_targets(file))
        kinds = (Kind.CLASS, Kind.ENUM, Kind.FORWARD) if is_source(path) else (Kind.CLASS, Kind.ENUM)
        return {
            _key(one)
            for file in read
            for one in codebase.outline(file).declarations
            if one.kind in ((Kind.FORWARD,) if file == path else kinds)
        }

    def is_spare(need: Need) -> bool:
        return need.forward is not None and need not in known and _key(need.forward) in declared(need.path)

    needs = [need for need in plan.needs if not is_spare(need)]
    return Plan(plan.cut, plan.loss, needs, plan.obstacle)
