name: impact-check
description: Judge what a C or C++ change recompiles, and what it adds to every later build.
branding:
  icon: git-merge
  color: orange

inputs:
  policy:
    description: The policy file, relative to working-directory. By default, .impact-check.yaml at the root.
    default: ""
  base:
    description: A branch, tag or commit to compare against, from the merge base. By default the event decides.
    default: ""
  working-directory:
    description: The checkout, or any folder in it. The whole repository is judged.
    default: .
  compile-commands:
    description: A compile_commands.json or its folder, relative to working-directory.
    default: ""
  exact:
    description: Run the compiler on the units in doubt (true or false).
    default: "false"
  comment:
    description: Keep one comment on the pull request up to date (true or false).
    default: "true"
  token:
    description: Writes the comment, and fetches history if the checkout kept no credentials.
    default: ${{ github.token }}
  report-only:
    description: Pass whatever the verdict (true, false or auto). Auto does so in a merge queue, on the default branch and on tags.
    default: auto

outputs:
  verdict:
    description: pass, warn or fail; error if the check could not be made.
    value: ${{ steps.check.outputs.verdict }}
  affected-count:
    description: The number of units that the change recompiles.
    value: ${{ steps.check.outputs.affected-count }}
  affected-percent:
    description: That number as a percentage of all units.
    value: ${{ steps.check.outputs.affected-percent }}
  growth-percent:
    description: The parsing time that the change adds to every later build, as a percentage. It may be negative.
    value: ${{ steps.check.outputs.growth-percent }}
  growth-seconds:
    description: That time, in estimated seconds of CPU.
    value: ${{ steps.check.outputs.growth-seconds }}
  growth-bytes:
    description: The bytes of the repository's own files that the change adds to every later build. It may be negative.
    value: ${{ steps.check.outputs.growth-bytes }}
  report-path:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.report-path }}
  units-path:
    description: The path of a file that lists the recompiled units, one a line.
    value: ${{ steps.check.outputs.units-path }}

# Python always runs with -I: otherwise it would import a venv.py or a pip/ from the repository under test.
runs:
  using: composite
  steps:
    - name: Install impact-check
      id: install
      shell: bash
      run: |
        fail() { echo "::error::$1"; exit 2; } # Exit code 1 is for a failed policy.
        # Prints the interpreter's path if it will do. A virtual environment with no pip leaves that to its base.
        probe='
        import importlib.util, sys
        has = importlib.util.find_spec
        if sys.version_info >= (3, 15) and (has("pip") or has("ensurepip")):
            sys.stdout.write(sys.executable if has("pip") else sys._base_executable)'
        for candidate in python3 python python3.15 "$RUNNER_TOOL_CACHE"/Python/3.*/*/{bin/python3,python.exe}; do
          python=$("$candidate" -I -c "$probe" 2>/dev/null) && [ -n "$python" ] && break
        done
        [ -n "$python" ] || fail "impact-check needs Python 3.15 or later, with pip. Run actions/setup-python first."

        script="$GITHUB_ACTION_PATH/src/impact_check/cli/install.py"
        private=$("$python" -I "$script" "$RUNNER_TEMP/impact-check-venv") || fail "impact-check could not be installed."
        echo "python=$private" >> "$GITHUB_OUTPUT"

    - name: Check the build impact
      id: check
      shell: bash
      run: '"$IMPACT_CHECK_PYTHON" -I -m impact_check.cli.action'
      env:
        IMPACT_CHECK_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_COMPILE_COMMANDS: ${{ inputs.compile-commands }}
        INPUT_EXACT: ${{ inputs.exact }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_REPORT_ONLY: ${{ inputs.report-only }}
