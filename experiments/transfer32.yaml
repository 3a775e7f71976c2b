name: transfer32
description: The paper's own setting, with a model trained for it. The whole view is 32 x 32.
train:
  - name: render32
    like: render3d
    base: render3d
    data:
      size: [32, 32]
      rays: 2
      poses: [0, 0, 1]
      black: 1
      textured: 0
      dull: 0.15
      round: 0
      occluded: 0
      clutter: 0
      tilt: [37, 43]
      azimuth: [-2, 2]
      roll: [0, 0]
      distance: [1.6, 2.2]
      margin: [1.6, 2.2]
      ambient: [0.01, 0.15]
      noise: [0, 0]
      square: 1
      painted: 0.1
      step: [4.6, 5.6]
      thickness: [1.0, 1.5]
      depth: [1.0, 1.5]
    framing: {worn: false}
    finding: {examples: 6000, length: 4.5, learning_rate: 0.0015}
    right: 0.9
    wrong: 0.78
    examples: 1500
    validation: 80
    steps: 500
trials:
  - label: E, F and A at 32 x 32
    task: transfer
    model: render32
    n: 100
    pictures: &letters
      generator: render
      scene: {generator: figures, side: [16, 16], size: [4, 10]}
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
    published: &paper {accuracy: 60.7, "IoU, as published": 94.4}
  - {label: "The same pictures, with the shipped model", task: transfer, pictures: *letters, n: 50, published: *paper}
  - label: Another renderer, scaled to 32 x 32
    task: classify
    model: render32
    among: [Eshape, Fshape, Ashape]
    acquired: true
    scaled: 32
    data: {file: letters3d/labels.jsonl, by: POV-Ray}
