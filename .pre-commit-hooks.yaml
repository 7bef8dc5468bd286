- id: impact-check
  name: impact-check
  description: Judges what a C or C++ change recompiles, and what it adds to every later build.
  entry: impact-check
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
  pass_filenames: false # The change is judged as a whole.
  always_run: true # Otherwise a commit that only deletes files would skip the hook.
  verbose: true # Otherwise warnings would be hidden. With nothing to say, the hook prints nothing.
