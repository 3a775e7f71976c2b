name: space
description: From drawings to meshes, clouds and voxels; and furniture, from the library's files and from examples.
library: [concepts]
trials:
  - task: transfer
    source: sketch
    model: space
    projected: true
    episodes: 4
    demonstrations:
      generator: views
      concepts: &eight [Cube, Tetrahedron, Prism, Pyramid, Triangle, House, Lollipop, Dome]
    tests: {generator: meshes, concepts: *eight}
    each:
      - - {label: "Eight wire figures, each from one drawing: meshes", tests: {form: mesh}}
        - {label: "Eight wire figures, each from one drawing: clouds", tests: {form: cloud}}
        - {label: "Eight wire figures, each from one drawing: voxels", tests: {form: voxels}}
  - label: The number of legs
    task: tally
    model: space
    concept: Leg
    key: legs
    match: part
    tests: &furniture {path: furniture/labels.jsonl, by: PartNet, scanned: 8000}
  - label: Chair, table or cabinet, from the library's files
    task: transfer
    model: space
    concepts: {chair: Chair, table: Table, storage: Cabinet}
    tests: *furniture
  - label: The same, from five examples each and the others' as counter-examples
    task: transfer
    source: space
    model: space
    shots: 5
    contrasted: true
    baseline: true
    demonstrations: *furniture
    tests: *furniture
