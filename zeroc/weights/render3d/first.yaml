name: render3d
seed: 0
data:
  generator: render
  scene:
    generator: lines
    side: [6, 13]
    figures: [2, 5]
    colours: 1
    blobs: 0.03
    rough: 0.0
    clutter: 0.0
    stubs: [0, 5]
    long: 0.0
    apart: true
  size: [60, 60]
  tilt: [15.0, 50.0]
  azimuth: [-35.0, 35.0]
  roll: [-18.0, 18.0]
  distance: [10.0, 45.0]
  aim: figures
  margin: [1.05, 1.2]
  light_tilt: [0.0, 55.0]
  light_azimuth: [-180.0, 180.0]
  light_distance: [8.0, 45.0]
  ambient: [0.01, 0.25]
  height: [0.6, 2.0]
  thicken: [-0.1, 0.55]
  saturation: [0.0, 1.0]
  value: [0.5, 1.0]
  gamma: [1.0, 2.2]
  backdrop: [0.0, 0.0]
  noise: [0.0, 2.0]
vocabulary: [Line, horizontal, vertical, parallel, faces, perp_edge, ends_on, perp_mid, crosses, inside, 
    encloses, non_overlap, left_of, above]
framing: {kind: picture, area: 440, side: null}
architecture:
  width: 48
  dilations: [1, 2, 4, 1]
  pooling: false
  contact: 24
  relation_width: 128
sampling: {step_size: 50.0, noise: 0.1, steps: 3, local: false, chains: 40, rounds: 3, peel: 0, merge: 0.6, 
    doubtful: true}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0}
examples: 14000
validation: 1000
steps: 9000
batch: 16
chains: 3
loose: 128
replay: 0.2
learning_rate: 0.005
precision: bf16-mixed
right: 0.75
wrong: 0.6
checkpoint_every: 500
questions: null
