# yaml-language-server: $schema=https://raw.githubusercontent.com/YOUR-ORG/impact-check/main/policy.schema.json
#
# Copy this to .impact-check.yaml at the root of your repository, or let `impact-check init` fit one to
# your history. Every key is optional. Globs follow gitignore. A limit is broken when a value is above it.

# The units that a change recompiles, once. Any edit to a core header is wide, so this only warns.
# Units (600), a percentage, compile time (10min, from a Ninja log), or a list of these.
rebuild: {warn: 25%}

# What a change adds to every later build. Its author can fix that, so this fails.
# A percentage of the build's cost, parsing time (30s), bytes (20MB), or a list of these.
growth: {warn: 0.25%, fail: 1%}

# Who may let a change through: "Impact-Waiver: <reason>" in a commit message, and the
# label impact-waiver on a pull request.
waive_by: [trailer, label]

## The rest is switched off. Remove the "# " before the lines that you want.

## These changed files leave the totals above for one of their own. The last match wins.
# overrides:
#   - paths: [include/core/**]
#     rebuild: {warn: 90%}

## Further limits on a part of the units. Reports group by them.
# components:
#   - name: backends
#     units: [src/backends/**]
#     rebuild: {fail: 200}
#     growth: {fail: 20MB}

## New dependencies only, direct or transitive. What the base already had passes.
# forbid:
#   - from: [include/**]
#     to: [src/**, <iostream>]
#     reason: Public headers stay light.
#     level: fail
# new_cycles: fail

## Holds a header's cost by itself, and the units that read it. `impact-check budget` prints these.
# budgets:
#   - paths: [include/core/api.h]
#     cost: 300ms
#     reach: 40%

## Judged as if these files had not changed, and still reported.
# waivers:
#   - paths: [include/version.h]
#     reason: Bumped once a release.
#     until: 2099-06-30

# sources:
#   units: ["*.c", "*.cc", "*.cpp"]        # default: the usual C, C++, Objective-C, CUDA and .S suffixes
#   exclude: [third-party/**]              # no units here, but includes are still followed through it
#   include_dirs: [include]                # settles ambiguous includes
#   force_includes: [src/pch.h]            # read by every unit
#   generated: {"*.proto": "{stem}.pb.h"}  # config.h.in and its kin are understood without this
#   rebuild_all: [cmake/flags.cmake]       # a change to these rebuilds every unit
#   platforms: [linux, windows, macos]     # priced when there is no compile database; the dearest is reported
#   weights: {"<acme/**>": 400ms}          # for library headers that have no known cost
