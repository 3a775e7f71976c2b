# CLEVR-like scenes, which train clevr. See README.md.
generator: clevr
objects: [3, 10]
width: 384
camera_jitter: 0.5
lamp_jitter: 1.0
power: [0.7, 1.35]
roughness: [0.02, 0.08]
