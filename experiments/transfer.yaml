# Copy this file to run the episodes on your own concepts and camera ranges. docs/experiments.md lists the keys.
name: transfer
description: Graphs acquired from one flat example, recognised in 3D pictures.
library: [concepts]
trials:
  - label: E, F and A, one object
    task: transfer
    concepts: [Eshape, Fshape, Ashape]   # names, or paths to your own files
    pictures: letters3d                  # a data recipe: its name, its path, or its keys as below
    n: 60
    published: {accuracy: 60.7, "IoU, as published": 94.4}
  - label: With one or two distractors
    task: transfer
    pictures: cluttered3d
    n: 30
  - label: Ten random concepts, from a low camera
    task: transfer
    concepts: 10
    lines: [3, 7]
    demonstrations: &wide {generator: figures, side: [20, 20], size: [6, 14]}
    pictures:
      generator: render
      scene: *wide
      size: [112, 112]
      tilt: [50, 55]
      azimuth: [35, 45]
      roll: [0, 0]
      distance: [24, 45]
      height: [1.0, 1.5]
      thicken: [0.0, 0.5]
    n: 10
  - label: Eight wire figures, each from one drawing
    task: transfer
    source: sketch
    concepts: [Triangle, House, Lollipop, Arrow, Flag, Dome, Wheel, Bowtie]
    pictures: wires
    n: 15
  - task: transfer
    reuse: true
    concepts: [RectE1a, RectE2a, RectE3a, RectE4a]
    demonstrations: {generator: figures, side: [26, 26], size: [9, 18]}
    pictures: {generator: solids, poses: [1, 1, 0], tilt: [10, 45], margin: [1.1, 1.4], size: [256, 256]}
    n: 20
    each:
      - - {label: "Four nested concepts, coloured, on plain floors", pictures: {textured: 0, dull: 0}}
        - {label: "The same, of any colour, on any floor"}
