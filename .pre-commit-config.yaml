# The tools come from the development environment: pip install --editable ".[test,lint]"
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^src/
        pass_filenames: false
      - id: lint-imports
        name: lint-imports
        entry: lint-imports
        language: system
        files: ^src/
        pass_filenames: false
      - id: manifest
        name: hook manifest
        entry: pre-commit validate-manifest
        language: system
        files: ^\.pre-commit-hooks\.yaml$
