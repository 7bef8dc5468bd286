"""Cutting an include: what relied on it, the edits that make up for it, and the proof that they compile."""
