"""The weights, includes and macros of headers that are not in the repository."""
