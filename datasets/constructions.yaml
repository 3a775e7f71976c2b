# Figures by ruler and compass. See README.md.
generator: constructions
