"""What the tests of the hook and of CI share: a small project, its remote, and a stand-in for GitHub's API."""

import json
import os
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

from filelock import FileLock
from support import POLICY, PROJECT, Repo

HOME = "https://github.com/YOUR-ORG/impact-check"
TOKEN = "ghs_only4theStandIn"
BOT = {"login": "github-actions[bot]"}

CORE = "#pragma once\n// one\n// two\n// three\n// four\nint core();\n"
# Three of the four units read core.h.
FILES = {
    POLICY: "rebuild: {warn: 1, fail: 2}\ngrowth: {fail: 1kB}\n",
    "README.md": "Read me.\n",
    "core.h": CORE,
    "pair.h": "int pair();\n",
    "heavy.h": "int heavy();\n" * 100,
    "a.cpp": '#include "core.h"\n#include "pair.h"\n',
    "b.cpp": '#include "core.h"\n#include "pair.h"\n',
    "c.cpp": '#include "core.h"\n',
    "d.cpp": "int d;\n",
}
HARMLESS = {"d.cpp": "int d = 1;\n"}
WARNS = {"pair.h": "long pair();\n"}
FAILS = {"core.h": CORE.replace("int", "long")}
GROWS = {"core.h": CORE.replace("// two", '#include "heavy.h"')}
WAIVED = "Widen core\n\nImpact-Waiver: Agreed with the build team"


def snippet(containing):
    """The block of the manual that users paste."""
    blocks = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs/hook-and-ci.md").read_text("utf-8"), re.DOTALL)
    return next(block for block in blocks if containing in block)


def execute(command, directory, environment=None):
    """The exit code, and both streams as a log would show them."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=directory,
        env=os.environ | {name: str(value) for name, value in (environment or {}).items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.returncode, done.stdout.decode(errors="replace").replace("\r\n", "\n")


@contextmanager
def shared_folder(tmp_path_factory, name):
    """One folder for all of xdist's workers, held by one at a time."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(f"{folder}.lock"):
        yield folder


def release(tmp_path_factory):
    """This project as it is on disk, committed and tagged as the manual names it."""
    with shared_folder(tmp_path_factory, "release") as folder:
        if not folder.exists():
            shutil.copytree(PROJECT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
            for file in filter(os.path.isfile, PROJECT.iterdir()):
                if file.name != ".git":
                    shutil.copy(file, folder)
            Repo(folder).commit()
            Repo(folder).git("tag", "v0.1.0")
    return folder


class Remote(Repo):
    """A hosted project, with the branch `topic` forked from `main`."""

    def __init__(self, path, files=FILES):
        super().__init__(path)
        self.first = self.commit(files)
        self.git("branch", "topic")

    def on(self, branch, files=None, message="Change"):
        self.git("switch", "-q", branch)
        return self.commit(files, message)

    def tip(self, ref):
        return self.git("rev-parse", ref)

    def pull_request(self, *labels):
        """Makes the test merge, as GitHub does, and returns the event. Its base.sha lags behind."""
        self.git("switch", "-q", "--detach", "main")
        self.git("merge", "-q", "--no-ff", "-m", "Test merge", "topic")
        self.git("update-ref", "refs/pull/7/merge", "HEAD")
        self.git("switch", "-q", "main")
        pull = {
            "number": 7,
            "base": {"ref": "main", "sha": self.first},
            "head": {"ref": "topic", "sha": self.tip("topic")},
            "labels": [{"name": label} for label in labels],
        }
        return {"action": "opened", "number": 7, "pull_request": pull, "repository": {"default_branch": "main"}}

    def push(self, branch, before, **flags):
        event = {"ref": f"refs/heads/{branch}", "before": before, "after": self.tip(branch)}
        return event | flags | {"repository": {"default_branch": "main"}}

    def check_out(self, ref, path, *options):
        """As actions/checkout does by default: one commit, and no branch of the remote."""
        clone = Repo(path)
        clone.git("remote", "add", "origin", self.path.as_uri())
        clone.git("fetch", "-q", "--no-tags", *(options or ["--depth=1"]), "origin", self.tip(ref))
        clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
        return clone


class Api(HTTPServer):
    """Issue comments on loopback. `refusals` holds, by method, the answers to give before the real ones."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v3"
        self.comments, self.calls, self.refusals, self.user = [], [], {}, BOT

    def add(self, body, user):
        self.comments.append({"id": len(self.comments) + 1, "body": body, "user": user})
        return self.comments[-1]

    @property
    def writes(self):
        return [method for method in self.calls if method != "GET"]


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        api, address = self.server, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        api.calls.append(self.command)
        route = f"{self.command} {address.path.removeprefix('/api/v3')}"
        if refusals := api.refusals.get(self.command):
            return self.reply(*refusals.pop(0), {"message": f"Refused {self.headers['Authorization']}"})
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply(401, {}, {})
        if len(sent.get("body", "")) > 65_536:
            return self.reply(422, {}, {})
        if route == "GET /user" and api.user != BOT:
            return self.reply(200, {}, api.user)
        if route == "GET /repos/acme/widget/issues/7/comments":
            query = parse_qs(address.query)
            size, page = int(query.get("per_page", [30])[0]), int(query.get("page", [1])[0])
            following = f'<{api.url}/repos/acme/widget/issues/7/comments?per_page={size}&page={page + 1}>; rel="next"'
            headers = {"Link": following} if api.comments[page * size :] else {}
            return self.reply(200, headers, api.comments[(page - 1) * size : page * size])
        if route == "POST /repos/acme/widget/issues/7/comments":
            return self.reply(201, {}, api.add(sent["body"], api.user))
        if found := re.fullmatch(r"PATCH /repos/acme/widget/issues/comments/(\d+)", route):
            api.comments[int(found[1]) - 1].update(sent)
            return self.reply(200, {}, api.comments[int(found[1]) - 1])
        return self.reply(403, {}, {})

    do_GET = do_POST = do_PATCH = answer

    def reply(self, status, headers, data):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield server
        server.shutdown()
