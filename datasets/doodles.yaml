# The library's figures, by an unsteady hand. See README.md.
generator: doodles
