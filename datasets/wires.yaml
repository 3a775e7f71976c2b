# Eight figures of wire, with slants and curves, before a plain backdrop. See README.md.
generator: solids
concepts: [Triangle, House, Lollipop, Arrow, Flag, Dome, Wheel, Bowtie]
poses: [0, 0, 1]
tilt: [0, 50]
thickness: [0.025, 0.07]
round: 0.8
textured: 0
