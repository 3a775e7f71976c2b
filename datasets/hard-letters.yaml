# E, F or A among spoiled copies of itself. See README.md.
generator: figures
concepts: [Eshape, Fshape, Ashape]
side: [22, 22]
size: [5, 10]
colours: 2
distractors: [2, 3]
among: [look-alike]
