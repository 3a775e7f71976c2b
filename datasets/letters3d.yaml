# One letter, seen by the paper's camera. Keys left out keep the wide ranges of bars3d. See README.md.
generator: render
scene: {generator: figures, concepts: [Eshape, Fshape, Ashape], side: [16, 16], size: [4, 10]}
size: [128, 128]
aim: grid
margin: [1.0, 1.1]
tilt: [40, 40]
azimuth: [0, 0]
roll: [0, 0]
distance: [24, 24]
height: [1.0, 1.5]
thicken: [0.0, 0.5]
