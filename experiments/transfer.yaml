# Copy this file to run the episodes on your own concepts and camera ranges. docs/experiments.md lists the keys.
name: transfer
description: Graphs acquired from one flat example, recognised in 3D pictures.
trials:
  - label: E, F and A, one object
    task: transfer
    concepts: [Eshape, Fshape, Ashape]   # names, or paths to your own files
    pictures: letters3d                  # a data recipe: its name, its path, or its keys as below
    n: 200
    published: {accuracy: 60.7, IoU: 94.4}
  - label: With one or two distractors
    task: transfer
    pictures: cluttered3d
    n: 50
  - label: Ten random concepts, camera lower and further round than in training
    task: transfer
    concepts: 10
    lines: [3, 7]
    demonstrations: &wide {generator: figures, side: [20, 20], size: [6, 14]}
    pictures: &outside
      generator: render
      scene: *wide
      size: [112, 112]
      tilt: [50, 55]
      azimuth: [35, 45]
      roll: [0, 0]
      distance: [24, 45]
      height: [1.0, 1.5]
      thicken: [0.0, 0.5]
    n: 20
  - label: Ten random concepts, camera more nearly overhead than in training
    task: transfer
    concepts: 10
    demonstrations: *wide
    pictures: {<<: *outside, tilt: [0, 15], azimuth: [-45, -35]}
    n: 20
  - label: Another renderer, acquired graphs
    task: classify
    model: render3d
    among: [Eshape, Fshape, Ashape]
    acquired: true
    data: {file: letters3d/labels.jsonl, by: POV-Ray}
