"""CLEVR's world: objects on a table."""
