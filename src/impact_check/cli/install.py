"""The Action's first step: makes a private environment from the lock, and prints the path of its Python.

It runs as a script before anything is installed, so it imports only the standard library.
"""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp

SOURCE = Path(__file__).resolve().parents[2]
LOCK = SOURCE.parent / "requirements-action.txt"
# `python -m pip`, without the garbage collection that takes a fifth of its time.
_PIP = "import gc, runpy; gc.disable(); runpy.run_module('pip', run_name='__main__', alter_sys=True)"
_MAX_PIPS = 4
_ONLY_THE_LOCK = ("--require-hashes", "--only-binary=:all:", "--no-deps")
_NO_EXTRAS = ("--quiet", "--disable-pip-version-check", "--no-cache-dir", "--no-compile", "--no-user")


def install(environment: Path) -> Path:
    """Returns the environment's Python. One that an earlier step made from the same lock is used again."""
    places = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    python = Path(places["scripts"], "python.exe" if os.name == "nt" else "python")
    receipt, lock = environment / LOCK.name, LOCK.read_text()
    if not receipt.exists() or receipt.read_text() != lock:
        # Giving it a pip of its own takes longer than everything else, so that is the last resort.
        has_pip = bool(find_spec("pip"))
        venv.create(environment, clear=True, symlinks=os.name != "nt", with_pip=not has_pip)
        folders = _install_libraries(lock, sys.executable if has_pip else str(python), environment)
        Path(places["purelib"], "libraries.pth").write_text("".join(f"{folder}\n" for folder in folders))
        receipt.write_text(lock)
    # The Action's own code runs where it lies, since building it would need tools that are not locked.
    Path(places["purelib"], "impact-check.pth").write_text(f"{SOURCE}\n")
    return python


def _install_libraries(lock: str, python: str, environment: Path) -> list[Path]:
    """Returns the folders that hold the libraries. pip handles one at a time, so each core gets a pip and a share."""
    entries = re.findall(r"(?m)^\w.*", lock.replace("\\\n", ""))
    count = min(os.process_cpu_count() or 1, _MAX_PIPS, len(entries))
    folders, pips = [], []
    for share in (entries[first::count] for first in range(count)):
        folders.append(folder := Path(mkdtemp(prefix="libraries-", dir=environment)))
        (wanted := folder / "requirements.txt").write_text("\n".join(share))
        options = (*_ONLY_THE_LOCK, *_NO_EXTRAS, f"--target={folder}", f"--requirement={wanted}")
        settings = os.environ | {"PIP_ROOT_USER_ACTION": "ignore"}
        pips.append(subprocess.Popen([python, "-I", "-c", _PIP, "install", *options], stdout=sys.stderr, env=settings))
    codes = [pip.wait() for pip in pips]
    if any(codes):
        sys.exit("pip failed. If it found no wheel, choose another Python with actions/setup-python.")
    return folders


if __name__ == "__main__":
    print(install(Path(sys.argv[1])), end="")
