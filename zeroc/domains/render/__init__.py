"""Pictures of solid figures before a plain background."""
