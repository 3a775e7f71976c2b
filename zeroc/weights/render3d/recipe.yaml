name: render3d
seed: 0
base: sketch
data:
  size: [112, 112]
  rays: 1
  poses: [0.42, 0.28, 0.3]
  tilt: [0.0, 58.0]
  azimuth: [-180.0, 180.0]
  roll: [-6.0, 6.0]
  distance: [1.5, 6.0]
  margin: [0.9, 1.35]
  textured: 0.5
  black: 0.35
  dull: 0.3
  round: 0.4
  occluded: 0.35
  clutter: 0.12
  ambient: [0.03, 0.55]
  noise: [0.0, 2.0]
  generator: solid-pairs
  figures: [3, 7]
  square: 0.42
  step: [3.2, 7.5]
  thickness: [0.55, 1.55]
  depth: [0.8, 1.6]
  width: [0.8, 5.5]
  painted: 0.25
  parted: 0.04
  tolerances:
    share: 0.21
    reach: [1.6, 1.6]
    angle: 9.0
    tilt: 22.0
    length: 0.12
vocabulary: [Line, Arc, Circle, horizontal, vertical, slanted, rising, falling, opens_up, opens_down, 
    opens_left, opens_right, loose, parallel, faces, perpendicular, meets, perp_edge, acute, obtuse, ends_on, 
    perp_mid, spans, crosses, touches, same_length, longer, centred_on, from_centre, inside, encloses, 
    non_overlap, left_of, above, higher, further_left]
computed: false
framing: {kind: solids, extent: 32, constructed: false, branching: false, worn: true}
architecture:
  smooth: true
  seed_map: false
  proposer: false
  lanes: false
  width: 64
  dilations: [1]
  pooling: false
  contact: 0
  relation_width: 128
  coarse: 32
sampling: {step_size: 0.1, noise: 0.02, steps: 3, local: false, passes: 1, chains: 6, rounds: null, peel: 0, 
    merge: 0.6, doubtful: true}
composing: {chains: 32, steps: 12, step_size: 1.5, noise: 0.4, momentum: 0.3}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0, graded: 0.3, relation_graded: 2.0, relation_kl: 0.1, 
    relation_em: 0.1, margin: 0.0, completion: 1.0}
examples: 5000
validation: 400
steps: 2750
batch: 8
chains: 1
sampled: 0.2
loose: 512
loose_parts: false
replay: 0.2
learning_rate: 0.001
precision: 32-true
right: 0.95
wrong: 0.89
slack: 0.12
leaning: {Line: 1.2, Arc: 1.2, Circle: 0.6, ends_on: 1.2, spans: 1.8, perp_edge: 1.3, perp_mid: 1.2, touches: 
    0.5, faces: 2.5, parallel: 1.5, meets: 0.7, loose: -1.6}
checkpoint_every: 500
questions: null
finding: {examples: 16000, length: 4.0, batch: 16, learning_rate: 0.003}
coarse: {examples: 1000, length: 0.3}
