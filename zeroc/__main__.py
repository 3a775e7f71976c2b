"""``python -m zeroc``."""

from zeroc.cli.main import main

main()
