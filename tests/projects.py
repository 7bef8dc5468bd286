"""Generated C projects and edits, and what gcc says that their units read."""

import os
import posixpath
import subprocess

from hypothesis import strategies as st

FOLDERS = ["", "src/", "src/net/", "include/", "include/lib/"]
FORMS = [
    "#include {}\n",
    "#include {}\n\n",
    "  #  include\t{} // why\r\n",
    "/* c */ #/* d\n */include {}\n",
    "#inc\\\nlude \\\n{}\n",
    "%:include {}\n",
    "#if 1\n#include {}\n#endif\n",
    "#if 0\n#else\n#include {}\n#endif\n",
    "#undef NAME_@\n#define NAME_@ {}\n#include NAME_@\n",
]
DEAD_FORMS = [
    "// #include {}\n",
    "/*\n#include {}\n*/\n",
    "#if 0\n#include {}\n#endif\n",
    "#if 1\n#else\n#include {}\n#endif\n",
    "// runs on \\\n#include {}\n",
]
CONDITIONAL_FORMS = ["#ifdef ON\n#include {}\n#endif\n", "#ifdef OFF\n#include {}\n#endif\n"]
NOISE = ["", "int x;\n", 'char *s = "/*";\n', "char c = '\"';\n", "/* it's */\n", "// an important include\n"]


@st.composite
def file_text(draw, path, headers, forms):
    guard = "G_" + "".join(filter(str.isalnum, path))
    lines = []
    for at, target in enumerate(draw(st.lists(st.sampled_from(headers), max_size=3))):
        spellings = [f'"{posixpath.relpath(target, posixpath.dirname(path) or ".")}"', f"<{target}>", f'"{target}"']
        form = draw(st.sampled_from(forms)).replace("@", f"{guard}_{at}")
        lines += [draw(st.sampled_from(NOISE)), form.format(draw(st.sampled_from(spellings)))]
    body = "".join(lines) + draw(st.sampled_from(NOISE))
    return f"#ifndef {guard}\n#define {guard}\n{body}#endif\n" if path.endswith(".h") else body


@st.composite
def edits(draw, forms=(*FORMS, *DEAD_FORMS), namesakes=False):
    """A project, and the files that a second commit writes."""

    def paths(stem, suffix, most):
        folders = draw(st.lists(st.sampled_from(FOLDERS), min_size=2, max_size=most))
        names = (f"{folder}{stem}{at % 2 if namesakes else at}{suffix}" for at, folder in enumerate(folders))
        return list(dict.fromkeys(names))

    headers, units = paths("h", ".h", 6), paths("u", ".c", 4)
    base = {path: draw(file_text(path, headers, forms)) for path in headers + units}
    added = draw(st.lists(st.sampled_from(["include/new.h", "src/new.c"]), unique=True))
    headers += [path for path in added if path.endswith(".h")]
    edited = draw(st.lists(st.sampled_from(sorted(base)), min_size=1, max_size=3, unique=True))
    return base, {path: draw(file_text(path, headers, forms)) + "/* edit */\n" for path in edited + added}


def gcc_reads(root):
    """For each unit, the size of each file of the project that it reads."""
    units = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.c"))
    listing = subprocess.check_output(["gcc", "-MM", "-w", "-DON", "-I.", *units], cwd=root, text=True)
    rules = [rule.partition(":")[2].split() for rule in listing.replace("\\\n", " ").splitlines()]
    return {
        unit: {posixpath.normpath(file): os.path.getsize(root / file) for file in files}
        for unit, files in zip(units, rules, strict=True)
    }
