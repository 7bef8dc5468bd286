"""pre-commit, GitHub and GitLab: which range, and where the report goes."""
