"""What macros decide is remembered from commit to commit, and only some compilations are solved again."""

import random

import pytest
from databases import database
from support import POLICY

HEADERS, UNITS, MACROS = [f"h{n}.h" for n in range(6)], [f"u{n}.c" for n in range(4)], ["A", "B", "C"]
RULES = """rebuild: {warn: 25%}
growth: {warn: 0.1%, fail: 5%}
new_cycles: warn
forbid: [{from: [u0.c], to: [h0.h]}, {from: [h1.h], to: [h2.h]}]
budgets: [{paths: [h3.h], reach: 30%}, {paths: [h4.h], cost: 1ms}]
"""


def text_of(path, chance):
    def line():
        include, macro = f'#include "{chance.choice(HEADERS)}"\n', chance.choice(MACROS)
        return chance.choice(
            [
                include,
                include,
                f"#ifdef {macro}\n{include}#endif\n",
                f"#ifndef {macro}\n{include}#endif\n",
                f"#if {macro} > 1\n#include <stdio.h>\n#else\n{include}#endif\n",
                f"#define {macro} {chance.randrange(3)}\n",
                f"#undef {macro}\n",
                f"int f{chance.randrange(99)}(void);\n",
            ]
        )

    body, guard = "".join(line() for _ in range(chance.randrange(4))), path.upper().replace(".", "_")
    return f"#ifndef {guard}\n#define {guard}\n{body}#endif\n" if path in HEADERS else body


# In the later seeds, a conditional include comes back after an absence, or gains a reader.
@pytest.mark.parametrize("seed", [*range(10), 16, 67, 118, 183, 270, 282, 339])
def test_a_warm_report_equals_a_cold_one_over_a_history(repo, seed):
    chance = random.Random(seed)
    repo.commit({path: text_of(path, chance) for path in HEADERS + UNITS} | {POLICY: RULES})
    flags = ["", "-DA", "-DB=2", "-DA=2 -DC"]
    build = database(repo, *((unit, f"cc {chance.choice(flags)} -c {unit}") for unit in [*UNITS, UNITS[0]]))
    for _ in range(8):
        repo.commit({path: text_of(path, chance) for path in chance.sample(HEADERS + UNITS, chance.randint(1, 2))})
        assert repo.report("HEAD~1", build) == repo.report("HEAD~1", build, "--no-cache")
