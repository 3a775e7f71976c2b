"""From ink to figures: its marks, its dashes and its text."""
