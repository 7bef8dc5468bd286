"""A range becomes two snapshots and their changes."""
