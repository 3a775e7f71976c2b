# One of nine concepts, written by the same unsteady pen. See README.md.
generator: strokes
concepts: [Lshape, Tshape, Cshape, Hshape, Pishape, Rect, Eshape, Fshape, Ashape]
printed: 0.1
