"""Times each extreme shape of repository at a small size and at full size, with no cache.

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


def with_commands(tree, flags_of):
    units = [path for path in tree if path.endswith(".c")]
    rows = [{"directory": ".", "file": unit, "command": f"cc {flags_of(n)} -c {unit}"} for n, unit in enumerate(units)]
    return tree | {"compile_commands.json": json.dumps(rows)}


def search_paths(count):
    """The same units, spread over more search paths."""
    tree, edit = files(10_000)
    return with_commands(tree, lambda n: f"-Im{n % count // 100}/m{n % count} -I."), edit


def targets(count):
    """Each has a folder of its own on its search path, with its own config.h, and shares a library of headers."""
    tree = {f"lib/h{n}.h": includes("core.h", f"lib/h{n // 2}.h") + "#include <config.h>\n" for n in range(200)}
    for n in range(count):
        tree[f"t{n}/include/config.h"] = f"#define TARGET_{n}\n"
        tree |= {f"t{n}/u{k}.c": includes(f"lib/h{(n + k) % 200}.h") for k in range(3)}
    return with_commands(tree | CORE, lambda n: f"-It{n // 3}/include -I."), EDIT


def components(count):
    """The same units, divided among more components that each have limits."""
    tree, edit = files(10_000)
    folders = [f"m{n // 100}/m{n}/**" for n in range(0, 1000, 5)]
    parts = [{"name": f"c{n}", "units": folders[n::count], "growth": {"warn": "50%"}} for n in range(count)]
    return tree | {".impact-check.yaml": f"{POLICY}components: {json.dumps(parts)}\n"}, edit


FROM_ONE = (search_paths, components)  # The others start from a tenth of their size.
SHAPES = {
    files: (500_000, "files"),
    changed: (20_000, "changed files"),
    chain: (10_000, "includes in a chain"),
    cycle: (2_000, "headers in a cycle"),
    namesakes: (5_000, "headers with one name"),
    header: (100_000_000, "bytes in a header"),
    line: (10_000_000, "bytes in a line"),
    database: (200_000_000, "bytes of compile database"),
    search_paths: (500, "search paths"),
    targets: (2_000, "targets with an -I each"),
    components: (200, "components"),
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
        if not (policy := Path(folder, ".impact-check.yaml")).exists():
            policy.write_text(POLICY)
        has_database = Path(folder, "compile_commands.json").exists()
        command = [PRODUCT, "HEAD~1", "--no-cache", *(["--compile-commands", "."] if has_database else [])]
        memory = megabytes(command, folder)
        return f"{seconds(command, folder):.2f} s, {memory:.0f} MB"


if __name__ == "__main__":
    print("| Shape | A tenth, or one | Full size |\n|---|---|---|")
    for shape, (size, what) in SHAPES.items():
        if shape.__name__ in sys.argv or not sys.argv[1:]:
            small = 1 if shape in FROM_ONE else size // 10
            print(f"| {size:,} {what} | {measure(shape, small)} | {measure(shape, size)} |", flush=True)
