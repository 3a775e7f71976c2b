"""ReaSCAN's world: objects on a board of tiles."""
