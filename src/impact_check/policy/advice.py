"""What to do about a finding, in words that are true of the case at hand. Pure."""

from impact_check.model.change import Change
from impact_check.model.impact import Blame, OwnText, Spread
from impact_check.model.paths import is_source
from impact_check.policy.schema import Policy
lazy from impact_check.policy.vendored import is_in_vendored_folder

FORBID = "Remove the forbidden include"
CYCLE = "Break the cycle with a forward declaration"
GROWTH = "Keep the added code out of the headers that many units read"


def for_rebuild(change: Change, spread: Spread) -> str:
    """Returns the advice for the changed file that rebuilds most."""
    if not spread.chain:
        return "Split the change into smaller ones"
    if change.status != "modified":
        return f"This rebuild happens only once, since {change.path} is {change.status}. Land it as a change of its own"
    if is_source(change.path):
        return f"Stop including {change.path} in other files, and link to it instead"
    return f"Split {change.path}, or replace its widest includes with forward declarations"


def for_include(line: Blame, policy: Policy) -> str:
    """Returns the advice for an added include, or for the #if or #define that switches one on."""
    path, target = line.include.path, line.include.target
    if _is_vendored(path, policy):
        return _for_vendored(path)
    if line.include.text and not line.include.text.startswith(("#include", "#embed", "-include")):
        return f"Switch {target} on only for the source files that need it"
    if is_source(path):
        return f"Other files include {path}, so they pay for this line too. Link to it instead"
    return "Move the include into the source files that need it"


def for_text(file: OwnText, policy: Policy) -> str:
    """Returns the advice for a file whose own text grew."""
    if file.seconds <= 0:
        return "This text costs no compile time, but a limit in bytes counts it. Write that limit in % or seconds"
    if _is_vendored(file.path, policy):
        return _for_vendored(file.path)
    return "Move the new code into a source file, or into a header that fewer units read"


def _for_vendored(path: str) -> str:
    return f"{path} is another project's code. Include it in fewer of your own headers"


def _is_vendored(path: str, policy: Policy) -> bool:
    excluded = policy.rules.sources.exclude
    return bool(excluded and excluded(path)) or is_in_vendored_folder(path)
