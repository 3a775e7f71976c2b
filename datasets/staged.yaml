# Six letters that lie on a floor or stand on one, some behind a pole or among blocks. See README.md.
generator: solids
concepts: [Eshape, Fshape, Ashape, Hshape, Cshape, Rect]
poses: [1, 1, 0]
tilt: [10, 50]
thickness: [0.06, 0.14]
round: 0.25
occluded: 0.25
clutter: 0.1
