"""A snapshot becomes an include graph."""
