name: sketch
seed: 0
base: null
data:
  generator: strokes
  concepts: []
  library: []
  side: [26, 38]
  figures: [1, 5]
  printed: 0.25
  pen: [0.6, 3.0]
  weight: [0.8, 6.0]
  untidy: [0.2, 1.3]
  hooks: 0.3
  ticks: 0.35
  noise: [0.0, 12.0]
vocabulary: [Line, horizontal, vertical, parallel, faces, perp_edge, ends_on, perp_mid, crosses, inside, 
    encloses, non_overlap, left_of, above]
framing: {kind: drawing, area: 230, extent: 28, corners: false, side: null}
architecture:
  width: 48
  dilations: [1, 2, 4, 1]
  pooling: false
  contact: 24
  relation_width: 128
sampling: {step_size: 50.0, noise: 0.1, steps: 3, local: false, chains: 32, rounds: 2, peel: 0, merge: 0.6, 
    doubtful: true}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0}
examples: 12000
validation: 600
steps: 2600
batch: 16
chains: 3
loose: 128
replay: 0.2
learning_rate: 0.005
precision: 32-true
right: 0.75
wrong: 0.6
checkpoint_every: 500
questions: null
