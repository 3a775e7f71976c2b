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
        - {label: The library's files}
        - {label: Graphs acquired from one grid, acquired: true}
        - {label: "exact, on a thinned copy", model: exact, thinned: 7}
  - {<<: *korean, column: Our own strokes, data: handwritten, n: 90, each: [*ways]}
  - &nearest {<<: *korean, label: Hausdorff, model: none, stored: handwritten, each: []}
  - {<<: *nearest, column: Our own strokes, data: handwritten, n: 90}
  - &print
    task: classify
    model: sketch
    among: [Eshape, Fshape, Hshape, Lshape, Tshape, Plus]
    balanced: true
    data: {generator: glyphs}
    n: 120
    column: DejaVu
    each: [*ways]
  - <<: *print
    column: Four other sans-serif families
    data: {generator: glyphs, families: [Liberation Sans, Open Sans, FreeSans, Roboto]}
  - &type {<<: *print, label: Hausdorff, model: none, stored: {generator: glyphs}, each: []}
  - <<: *type
    column: Four other sans-serif families
    data: {generator: glyphs, families: [Liberation Sans, Open Sans, FreeSans, Roboto]}
