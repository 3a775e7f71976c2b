"""Parts that come from a user's own detector or labels."""
