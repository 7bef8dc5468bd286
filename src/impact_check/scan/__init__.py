"""A file's contents become facts: its directives and its weight."""
