"""A spelling becomes files: by its ending, or along a search path."""
