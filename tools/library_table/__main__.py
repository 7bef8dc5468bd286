"""Writes the table of library headers again. It needs Debian 12 on x86-64, with g++, and the `tools` extra.

python -m tools.library_table
"""

import json
import shutil
from pathlib import Path

from . import compiler, macros, packing, pricing
from .catalogue import LIBC, LIBRARIES
from .packages import headers

DATA = Path(__file__).resolve().parents[2] / "src/impact_check/libraries/data"


def main() -> None:
    files = {"index.json": index()}
    for library in LIBRARIES:
        files[f"{library.name}/headers.json"] = headers(library)
        files[f"{library.name}/macros.json"] = macros.macros_of(library)
    for dialect in compiler.STANDARDS:
        for family, parts in packing.pack(*pricing.priced(dialect)).items():
            files[f"{family}/{dialect}.json"] = parts
        print(f"{dialect} is priced.", flush=True)

    shutil.rmtree(DATA, ignore_errors=True)
    for name, value in files.items():
        (DATA / name).parent.mkdir(parents=True, exist_ok=True)
        (DATA / name).write_text(json.dumps(value, separators=(",", ":")) + "\n")


def index() -> dict:
    """Returns the start-up times, and the family of each first folder and of each name that no folder places."""
    folders, names = {}, {}
    for library in LIBRARIES:
        for name in headers(library):
            folder, slash, _ = name.partition("/")
            if not slash or folders.setdefault(folder, library.name) != library.name:
                names[name] = library.name
    startup = {dialect: pricing.startup(LIBC, dialect) for dialect in compiler.STANDARDS}
    return {"startup": startup | {"asm": startup["c"]}, "folders": folders, "names": names}


if __name__ == "__main__":
    main()
