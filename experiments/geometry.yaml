name: geometry
description: What learning adds on drawings. The same guesses, matcher and ranking, with each word learned or computed.
trials:
  - column: The library's nine figures
    task: written
    among: [Circle, Triangle, Quadrilateral, House, Arrow, Envelope, Snowman, Ladder, StickFigure]
    data: &doodles {generator: doodles, turn: 180}
    stored: *doodles
    n: 90
    each: &models
      - - {label: Learned, model: sketch}
        - {label: Computed, model: geometry}
  - column: Our own strokes
    task: classify
    among: &nine [Lshape, Tshape, Cshape, Hshape, Pishape, Rect, Eshape, Fshape, Ashape]
    presence: true
    data: handwritten
    n: 90
    each: *models
  - column: Hand-drawn Shapes
    task: written
    among: [Triangle, Quadrilateral, Circle]
    names: {triangle: Triangle, rectangle: Quadrilateral, ellipse: Circle}
    data: {file: hds/labels.jsonl, by: Hand-drawn Shapes}
    stored: {generator: doodles, concepts: [Triangle, Quadrilateral, Circle], turn: 180}
    n: 300
    each: *models
  - column: Omniglot, nine concepts
    task: classify
    among: *nine
    balanced: true
    data: {file: omniglot/labels.jsonl, by: Omniglot}
    each: *models
  - column: Quick, Draw!, from five examples
    task: few-shot
    shots: 5
    data: {file: quickdraw/labels.jsonl, by: "Quick, Draw!"}
    each: *models
  - column: Omniglot, from one example
    task: few-shot
    data: {file: oneshot/labels.jsonl, by: Omniglot}
    each: *models
