"""Times each extreme shape of repository at a tenth of its size and at full size, with no cache.

python benchmarks/scale.py [SHAPE ...]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import PRODUCT, git, megabytes, seconds

POLICY = "rebuild: {warn: 25%}\ngrowth: {fail: 1%}\nnew_cycles: warn\nforbid: [{from: ['*.h'], to: [<regex>]}]\n"
CORE, EDIT = {"core.h": "int c;\n", "extra.h": "int e;\n"}, {"core.h": '#include "extra.h"\nint c;\n'}


def includes(*names):
    return "".join(f'#include "{name}"\n' for name in names)


def files(size):
    """Modules of ten files, each of which also uses an earlier module."""
    tree = dict(CORE)
    for n in range(size // 10):
        folder, earlier = f"m{n // 100}/m{n}", f"m{n // 200}/m{n // 2}/api{n // 2}.h"
        tree[f"{folder}/api{n}.h"] = includes(earlier, "core.h")
        tree |= {f"{folder}/part{k}.h": includes(f"api{n}.h") for k in range(3)}
        tree |= {f"{folder}/u{k}.c": includes(f"part{k % 3}.h") + f"int u{n};\n" for k in range(6)}
    return tree, EDIT


def changed(size):
    tree, _ = files(size * 2)
    return tree, {path: text + includes("extra.h") for path, text in list(tree.items())[2::2]}


def chain(size, last="core.h"):
    tree = {f"h{n}.h": includes(f"h{n + 1}.h" if n + 1 < size else last) for n in range(size)}
    return tree | {f"u{n}.c": includes(f"h{n}.h") for n in range(0, size, 10)} | CORE, EDIT


def cycle(size):
    tree, _ = chain(size, "h0.h")
    return tree, {"h1.h": tree["h1.h"] + includes("extra.h", "h0.h")}


def namesakes(size):
    tree = {f"p{n}/include/config.h": includes("core.h") + f"int c{n};\n" for n in range(size)}
    tree |= {f"p{n}/u.c": f"#include <config.h>\n#include <p{n // 2}/include/config.h>\n" for n in range(size)}
    return tree | CORE, EDIT


def header(size, row="#define REGISTER_%07d 0x1f /* bits */\n"):
    table = "".join(row % n for n in range(size // len(row % 0))) + "\n" + includes("core.h")
    return {"table.h": table, "u.c": includes("table.h")} | CORE, EDIT


def line(size):
    return header(size, "\"s%07d\", 'c', 1/2, ")


def database(size):
    tree, edit = files(size // 1200)
    flags = " ".join(f"-DOPTION_NUMBER_{n}=1 -Wwarning-{n}" for n in range(58))
    rows = [
        {"directory": ".", "file": unit, "command": f"cc -I. -I{unit.split('/')[0]} {flags} -o {unit}.o -c {unit}"}
        for unit in tree
        if unit.endswith(".c")
    ]
    return tree | {"compile_commands.json": json.dumps(rows)}, edit


SHAPES = {
    files: (500_000, "files"),
    changed: (20_000, "changed files"),
    chain: (10_000, "includes in a chain"),
    cycle: (2_000, "headers in a cycle"),
    namesakes: (5_000, "headers with one name"),
    header: (100_000_000, "bytes in a header"),
    line: (10_000_000, "bytes in a line"),
    database: (200_000_000, "bytes of compile database"),
}


def measure(shape, size):
    with tempfile.TemporaryDirectory() as folder:
        git(folder, "init", "-q", "-b", "main")
        stream = []
        for tree in shape(size):
            stream.append("commit refs/heads/main\ncommitter Benchmark <benchmark@example.com> 0 +0000\ndata 0\n")
            stream += [f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in tree.items()]
        subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream).encode(), cwd=folder, check=True)
        git(folder, "reset", "-q", "--hard")
        Path(folder, ".impact-check.yaml").write_text(POLICY)
        command = [PRODUCT, "HEAD~1", "--no-cache", *(["--compile-commands", "."] if shape is database else [])]
        memory = megabytes(command, folder)
        return f"{seconds(command, folder):.2f} s, {memory:.0f} MB"


if __name__ == "__main__":
    print("| Shape | A tenth | Full size |\n|---|---|---|")
    for shape, (size, what) in SHAPES.items():
        if shape.__name__ in sys.argv or not sys.argv[1:]:
            print(f"| {size:,} {what} | {measure(shape, size // 10)} | {measure(shape, size)} |", flush=True)
