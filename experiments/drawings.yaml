name: drawings
description: The library's concept files on handwriting and on print.
trials:
  - &korean
    task: classify
    model: sketch
    among: [Lshape, Tshape, Cshape, Hshape, Pishape, Rect, Eshape, Fshape, Ashape]
    balanced: true
    data: {file: omniglot/labels.jsonl, by: Omniglot}
    column: Omniglot, nine concepts
    each:
      - &ways
        - &files {label: The library's files}
        - &graphs {label: Graphs acquired from one grid, acquired: true}
        - &thinned {label: "exact, on a thinned copy", model: exact, thinned: 7}
        - {label: The nearest of 200 of our pictures, model: Hausdorff, stored: handwritten}
  - {<<: *korean, column: Our own strokes, data: handwritten, n: 90, each: [*ways]}
  - &print
    task: classify
    model: sketch
    among: [Eshape, Fshape, Hshape, Lshape, Tshape, Plus]
    balanced: true
    data: {generator: glyphs}
    n: 120
    column: DejaVu
    each:
      - - *files
        - *graphs
        - *thinned
        - {label: The nearest of 200 of our pictures, model: Hausdorff, stored: {generator: glyphs}}
  - <<: *print
    column: Four other sans-serif families
    data: {generator: glyphs, families: [Liberation Sans, Open Sans, FreeSans, Roboto]}
