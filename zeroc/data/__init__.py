"""Seeded generators and renderers, with the exact geometric predicates that label them."""
