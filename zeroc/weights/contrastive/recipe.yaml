name: contrastive
seed: 0
base: null
data:
  generator: lines
  side: [12, 18]
  figures: [2, 5]
  colours: 3
  blobs: 0.2
  rough: 0.3
  clutter: 0.15
  stubs: [0, 7]
  long: 0.06
  apart: false
vocabulary: [Line, horizontal, vertical, parallel, faces, perp_edge, ends_on, perp_mid, crosses, inside, 
    encloses, non_overlap, left_of, above, same_color, longer]
framing: {kind: grid, corners: false}
architecture:
  smooth: true
  seed_map: false
  width: 32
  dilations: [1]
  pooling: false
  contact: 0
  relation_width: 64
sampling: {step_size: 3.0, noise: 0.0, steps: 5, local: true, chains: 6, rounds: null, peel: 0, merge: 1.0, 
    doubtful: false}
composing: {chains: 32, steps: 16, step_size: 2.0, noise: 0.1}
weights: {contrast: 0.15, kl: 0.05, pos_std: 0.1, em: 0.02, neg: 0.15, step: 0.0, seed: 0.0, relation_contrast: 
    0.15, relation_pos_std: 0.1, relation_neg: 0.05, graded: 2.0, relation_graded: 2.0, relation_kl: 0.05, 
    relation_em: 0.02}
examples: 4000
validation: 400
steps: 1600
batch: 10
chains: 3
loose: 128
replay: 0.2
learning_rate: 0.008
precision: 32-true
right: 1.0
wrong: 1.0
checkpoint_every: 200
questions: null
