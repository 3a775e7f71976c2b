name: grid
seed: 0
data:
  generator: lines
  side: [12, 22]
  figures: [2, 5]
  colours: 3
  blobs: 0.2
  rough: 0.35
  clutter: 0.4
  stubs: [0, 0]
  long: 0.04
  apart: false
vocabulary: [Line, horizontal, vertical, parallel, faces, perp_edge, ends_on, perp_mid, crosses, inside, 
    encloses, non_overlap, left_of, above, same_color, longer]
framing: {kind: grid, area: 320, side: null}
architecture:
  width: 32
  dilations: [1]
  pooling: false
  contact: 0
  relation_width: 96
sampling: {step_size: 50.0, noise: 0.1, steps: 5, local: true, chains: 6, rounds: null, peel: 0, merge: 1.0, 
    doubtful: false}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0}
examples: 24000
validation: 1500
steps: 5000
batch: 16
chains: 4
loose: 512
replay: 0.2
learning_rate: 0.004
precision: 32-true
right: 1.0
wrong: 1.0
checkpoint_every: 500
questions: null
