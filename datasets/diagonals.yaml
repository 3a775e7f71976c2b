# One diagonal among other shapes, in the format that zeroc learn reads. See README.md.
generator: novelties
kind: Diagonal
size: [3, 8]
