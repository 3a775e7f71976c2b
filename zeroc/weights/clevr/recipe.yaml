name: clevr
seed: 0
base: null
data:
  generator: clevr
  condition: null
  objects: [3, 10]
  concepts: []
  library: []
  width: 384
  camera_jitter: 0.5
  lamp_jitter: 1.0
  power: [0.7, 1.35]
  roughness: [0.02, 0.08]
vocabulary: [object, gray, red, blue, green, brown, purple, cyan, yellow, cube, sphere, cylinder, rubber, 
    metal, small, large, left, right, front, behind, same_color, same_shape, same_material, same_size]
computed: false
framing: {kind: tabletop.outlined, side: 256, cells: 12, taught: false}
architecture:
  smooth: true
  seed_map: false
  proposer: false
  lanes: false
  width: 32
  dilations: [1, 2]
  pooling: true
  contact: 0
  relation_width: 96
sampling: {step_size: 1.0, noise: 0.02, steps: 3, local: false, passes: 1, chains: 6, rounds: null, peel: 0, 
    merge: 0.6, doubtful: false}
composing: {chains: 32, steps: 40, step_size: 2.0, noise: 0.1}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0, graded: 0.1, relation_graded: 2.0, relation_kl: 0.1, 
    relation_em: 0.1, margin: 0.0, completion: 1.0}
examples: 3000
validation: 150
steps: 800
batch: 6
chains: 1
sampled: 0.1
loose: 512
loose_parts: false
replay: 0.2
learning_rate: 0.004
precision: bf16-mixed
right: 0.75
wrong: 0.5
slack: null
leaning: {}
checkpoint_every: 500
questions:
  lexicon: {source: sentence-transformers/all-MiniLM-L6-v2, size: 384, glossary: true, colour_apart: false}
  operators: nesycoco
  steps: 7000
  batch: 24
  programs: 20
  learning_rate: 0.003
  real: null
finding: {examples: 3000, length: 8.0, batch: 16, learning_rate: 0.004}
