"""The policy file, and how an impact becomes findings."""
