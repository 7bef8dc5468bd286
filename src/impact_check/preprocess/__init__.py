"""Macros, and what depends on them: the truth of conditions, and the headers that computed includes name."""
