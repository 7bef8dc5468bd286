"""What .gitattributes says of the tracked files."""

from impact_check.git.repository import Repository


def marked_vendored(repository: Repository) -> list[str]:
    """Returns the files that have the attribute `linguist-vendored`, which GitHub defines."""
    marks = (":(attr:linguist-vendored)", ":(attr:linguist-vendored=true)")
    return repository.text("ls-files", "-z", "--", *marks).split("\0")[:-1]
