"""The objective, the Lightning module, calibration and recipes."""
