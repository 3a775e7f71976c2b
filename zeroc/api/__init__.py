"""The public functions: thin, and the only place where inputs, models and workers meet."""
