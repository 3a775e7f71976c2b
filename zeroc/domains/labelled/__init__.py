"""A user's own labelled pictures."""
