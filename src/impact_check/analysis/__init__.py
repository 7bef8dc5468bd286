"""Two graphs become an impact. Pure."""
