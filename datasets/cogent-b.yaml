# CoGenT's condition B: cubes and cylinders each have four of the colours. See README.md.
generator: clevr
condition: B
width: 384
roughness: [0.02, 0.08]
