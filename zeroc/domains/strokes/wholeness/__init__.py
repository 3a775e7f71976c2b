"""What makes an instance whole on a page, where other ink is attached to it."""
