# Four polyhedra of wire as meshes, at any scale and turn. See README.md.
generator: meshes
