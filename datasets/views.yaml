# Drawings of four polyhedra, with every edge shown. See README.md.
generator: views
