# The same as clouds of 8,000 points. See README.md.
generator: meshes
form: cloud
