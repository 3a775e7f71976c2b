# E, F or A among one or two distractors, laid out as in HD-Letter. See README.md.
generator: figures
concepts: [Eshape, Fshape, Ashape]
side: [16, 16]
size: [4, 10]
colours: 2
distractors: [1, 2]
among: [Cshape, Lshape, Tshape, Rect, block]
