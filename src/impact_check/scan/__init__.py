"""A blob becomes facts: its directives with their conditions, its macros, its size and its weight."""
