"""The one comment on a pull request, through GitHub's REST API."""

import re
import time
from collections.abc import Iterator
from email.message import Message
from functools import cached_property
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import msgspec
from msgspec import Struct

_TIMEOUT = 15  # seconds for an answer
_LONGEST_WAIT = 20  # A comment is not worth holding a runner for longer.
_MAX_PAGES = 100
_NO_PERMISSION = "It needs `pull-requests: write`, which requests from forks never get"


class CommentError(Exception):
    """It costs the comment, never the verdict."""


class User(Struct, frozen=True):
    login: str = ""


class Comment(Struct, frozen=True):
    id: int
    body: str | None = None
    user: User | None = None


class Thread:
    """The comments of one pull request."""

    def __init__(self, api: str, token: str, project: str, number: int) -> None:
        self._api, self._token = api.rstrip("/"), token
        self._issues = f"{self._api}/repos/{project}/issues"
        self._comments = f"{self._issues}/{number}/comments"

    def publish(self, marker: str, text: str, *, create: bool) -> None:
        """Updates our comment that starts with the marker. If there is none, `create` says whether to add it."""
        body = f"{marker}\n{text}"
        marked = (comment for comment in self._listing() if (comment.body or "").startswith(marker))
        if ours := next(filter(self._is_ours, marked), None):
            if ours.body != body:
                self._call("PATCH", f"{self._issues}/comments/{ours.id}", object, body)
        elif create:
            self._call("POST", self._comments, object, body)

    def _listing(self) -> Iterator[Comment]:
        url = f"{self._comments}?per_page=100"
        for _ in range(_MAX_PAGES):
            comments, headers = self._call("GET", url, list[Comment])
            yield from comments
            following = re.search(r'<([^>]*)>;\s*rel="next"', headers.get("Link", ""))
            if not following:
                return
            if not (url := following[1]).startswith(f"{self._api}/"):  # The token goes nowhere else.
                break
        raise CommentError("The list of comments could not be followed to its end")

    def _is_ours(self, comment: Comment) -> bool:
        """Anyone can paste the marker."""
        return comment.user is not None and (comment.user.login.endswith("[bot]") or comment.user == self._user)

    @cached_property
    def _user(self) -> User | None:
        """Only a personal token has one."""
        try:
            return self._call("GET", f"{self._api}/user", User)[0]
        except CommentError:
            return None

    def _call[T](self, method: str, url: str, shape: type[T], body: str | None = None) -> tuple[T, Message]:
        try:
            request = Request(url, msgspec.json.encode({"body": body}) if body else None, method=method)
            request.add_header("Accept", "application/vnd.github+json")
            request.add_header("Content-Type", "application/json")
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            answer, headers = _send(request)
            return msgspec.json.decode(answer, type=shape), headers
        except HTTPError as error:
            refused = error.code in (401, 403, 404) and _wait_for(error) is None
            advice = _NO_PERMISSION if refused else "The next run will try again"
            raise CommentError(f"GitHub answered {error.code}. {advice}") from None
        except (OSError, HTTPException, ValueError, msgspec.DecodeError) as error:
            # Only the kind: the text of such an error can quote the token.
            raise CommentError(f"GitHub gave no usable answer ({type(error).__name__})") from None


def _send(request: Request, *, may_wait: bool = True) -> tuple[bytes, Message]:
    try:
        with urlopen(request, timeout=_TIMEOUT) as response:
            return response.read(), response.headers
    except HTTPError as error:
        error.close()
        if not may_wait or (wait := _wait_for(error)) is None or wait > _LONGEST_WAIT:
            raise
    time.sleep(wait)
    return _send(request, may_wait=False)


def _wait_for(error: HTTPError) -> float | None:
    """The seconds that a rate limit asks for. None if the error is no rate limit."""
    headers = error.headers
    if error.code not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(int(reset) - time.time(), 0)
    return 60 if error.code == 429 else None
