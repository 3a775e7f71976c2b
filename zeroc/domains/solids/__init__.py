"""Figures of bars and wires in space, among floors, walls, shadows and other things."""
