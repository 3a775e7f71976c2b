name: transfer32
description: The paper's own setting, with a model trained for it. The whole view is 32 x 32, and nothing is cropped.
train:
  - name: render32
    data: &camera
      generator: render
      scene: {generator: lines, side: [14, 16], figures: [3, 7], stubs: [0, 5], colours: 1, blobs: 0, rough: 0, long: 0, apart: true}
      size: [32, 32]
      aim: grid
      margin: [1.25, 1.5]
      tilt: [40, 40]
      azimuth: [0, 0]
      roll: [0, 0]
      distance: [20, 28]
      height: [1.0, 1.5]
      thicken: [0.0, 0.5]
      ambient: [0.01, 0.15]
      noise: [0, 0]
    vocabulary: [Line, parallel, faces, perp_edge, ends_on, perp_mid, crosses, inside, non_overlap]
    framing: {kind: picture, side: 32}
    architecture: {width: 48, dilations: [1, 2, 1], contact: 24, relation_width: 128}
    sampling: {local: false, steps: 3, chains: 40, rounds: 3, merge: 0.6, doubtful: true}
    right: 0.7
    wrong: 0.55
    chains: 3
    loose: 64
    examples: 6000
    validation: 300
    steps: 2500
    learning_rate: 0.005
    precision: bf16-mixed
trials:
  - label: E, F and A at 32 x 32, no cropping
    task: transfer
    model: render32
    pictures: &letters {<<: *camera, scene: {generator: figures, side: [16, 16], size: [4, 10]}}
    published: &paper {accuracy: 60.7, IoU: 94.4}
  - {label: "The same pictures, cropped and enlarged", task: transfer, pictures: *letters, n: 100, published: *paper}
  - label: Another renderer, scaled to 32 x 32
    task: classify
    model: render32
    among: [Eshape, Fshape, Ashape]
    acquired: true
    data: {file: letters3d/labels.jsonl, by: POV-Ray}
