# Rendered bars and pairs of bars on black, which train a model of the domain render. See README.md.
generator: render
scene: {generator: lines, side: [6, 13], figures: [2, 5], stubs: [0, 5], colours: 1, blobs: 0.03, rough: 0, long: 0, apart: true}
size: [60, 60]
aim: figures
margin: [1.05, 1.2]
tilt: [15, 50]
azimuth: [-35, 35]
roll: [-18, 18]
distance: [10, 45]
light_tilt: [0, 55]
light_azimuth: [-180, 180]
light_distance: [8, 45]
ambient: [0.01, 0.25]
height: [0.6, 2.0]
thicken: [-0.1, 0.55]
saturation: [0, 1]
value: [0.5, 1]
gamma: [1, 2.2]
backdrop: [0, 0]
noise: [0, 2]
