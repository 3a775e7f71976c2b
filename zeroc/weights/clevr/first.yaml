name: clevr
seed: 0
data:
  generator: clevr
  objects: [3, 10]
  concepts: []
  library: []
  width: 192
  camera_jitter: 0.5
  lamp_jitter: 1.0
  power: [0.7, 1.35]
  roughness: [0.02, 0.1]
vocabulary: [object, gray, red, blue, green, brown, purple, cyan, yellow, cube, sphere, cylinder, rubber, 
    metal, small, large, left, right, front, behind, same_color, same_shape, same_material, same_size]
framing: {kind: scene, area: 320, side: 192}
architecture:
  width: 48
  dilations: [1, 2, 4, 1]
  pooling: false
  contact: 0
  relation_width: 96
sampling: {step_size: 50.0, noise: 0.1, steps: 4, local: true, chains: 24, rounds: 3, peel: 0, merge: 0.25}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0}
examples: 3000
validation: 120
steps: 3500
batch: 16
chains: 3
loose: 0
replay: 0.2
learning_rate: 0.005
precision: bf16-mixed
right: 0.65
wrong: 0.5
checkpoint_every: 500
questions:
  lexicon: {source: sentence-transformers/all-MiniLM-L6-v2, size: 384, glossary: true}
  operators: nesycoco
  steps: 5000
  batch: 24
  programs: 24
  learning_rate: 0.003
  real: null
