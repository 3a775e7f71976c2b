name: grid
seed: 0
base: null
data:
  generator: lines
  side: [12, 22]
  figures: [2, 5]
  colours: 3
  blobs: 0.2
  rough: 0.35
  clutter: 0.3
  stubs: [0, 5]
  teeth: 0.15
  long: 0.05
  apart: false
vocabulary: [Line, horizontal, vertical, parallel, faces, perp_edge, ends_on, perp_mid, crosses, inside, 
    encloses, non_overlap, left_of, above, same_color, longer, meets, spans, perpendicular, same_length]
computed: true
framing: {kind: grid, corners: false}
architecture:
  smooth: true
  seed_map: false
  proposer: true
  lanes: false
  width: 32
  dilations: [1]
  pooling: false
  contact: 0
  relation_width: 96
sampling: {step_size: 3.0, noise: 0.0, steps: 3, local: true, passes: 1, chains: 6, rounds: null, peel: 0, 
    merge: 1.0, doubtful: false}
composing: {chains: 96, steps: 8, step_size: 2.8, noise: 0.1, per_object: 24}
weights: {contrast: 0.15, kl: 0.05, pos_std: 0.1, em: 0.02, neg: 0.15, step: 0.0, seed: 1.0, relation_contrast: 
    0.15, relation_pos_std: 0.1, relation_neg: 0.05, graded: 2.0, relation_graded: 2.0, relation_kl: 0.05, 
    relation_em: 0.02, margin: 2.0, completion: 1.0}
examples: 16000
validation: 1000
steps: 5000
batch: 10
chains: 3
sampled: 0.5
loose: 256
loose_parts: true
replay: 0.2
learning_rate: 0.008
precision: 32-true
right: 1.0
wrong: 1.0
checkpoint_every: 500
questions: null
