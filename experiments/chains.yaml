name: chains
description: Langevin chains on drawings and 3D pictures, from noise; and what they add to the default method.
trials:
  - &lone
    task: lone
    label: Lone chains
    model: sketch
    n: 300
    data: &hds {file: hds/labels.jsonl, by: Hand-drawn Shapes}
  - {<<: *lone, n: 100, data: &doodles {generator: doodles, turn: 180}}
  - {<<: *lone, model: diagram, n: 60, data: {generator: doodles, turn: 180, untidy: [0, 0]}}
  - {<<: *lone, model: render3d, n: 120, data: &letters3d {file: letters3d/labels.jsonl, by: POV-Ray}}
  - &held
    task: steering
    label: One stroke held
    model: sketch
    relations: [parallel, perp_edge, perp_mid, acute]
    n: 300
    data: *hds
  - {<<: *held, n: 100, data: *doodles}
  - label: Triangle, quadrilateral or ellipse, by langevin
    task: written
    model: sketch
    method: langevin
    among: [Triangle, Quadrilateral, Circle]
    names: {triangle: Triangle, rectangle: Quadrilateral, ellipse: Circle}
    data: *hds
    n: 300
  - label: E, F and A from the paper's camera, by langevin
    task: classify
    model: render3d
    method: langevin
    among: [Eshape, Fshape, Ashape]
    presence: true
    published: {accuracy: 60.7}
    data: *letters3d
  - task: recovery
    model: sketch
    others: &figures [Triangle, Quadrilateral, House, Envelope, Arrow]
    data: {generator: doodles, concepts: *figures, turn: 180}
    n: 100
    each:
      - - {label: "One stroke faint", data: {flaw: faint}}
        - {label: "One stroke partly hidden", data: {flaw: hidden}}
        - {label: "One stroke runs on", data: {flaw: run-on}}
        - {label: "No flaw"}
