"""The types that everything else is built on, with errors and names. Imports no torch."""
