"""Figures of concepts, detections and experiments."""
