"""Metrics, baselines and the experiment runner."""
