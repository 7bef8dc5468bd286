"""Makes the table of library headers from Debian's packages. docs/cost.md describes the method."""
