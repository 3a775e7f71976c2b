# A letter with one or two distractors, from a moving camera. See README.md.
generator: render
scene:
  generator: figures
  concepts: [Eshape, Fshape, Ashape]
  side: [22, 22]
  size: [4, 10]
  colours: 3
  distractors: [1, 2]
  among: [Cshape, Lshape, Tshape, Rect, block]
  gap: 3
size: [160, 160]
margin: [1.05, 1.2]
tilt: [20, 45]
azimuth: [-25, 25]
roll: [0, 0]
distance: [24, 45]
height: [1.0, 1.5]
thicken: [0.0, 0.5]
