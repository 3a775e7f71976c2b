name: strokes
description: Drawings at any angle, from written files and from examples, beside the nearest picture by modified Hausdorff distance.
trials:
  - label: Triangle, quadrilateral or ellipse, from written files
    task: written
    among: [Triangle, Quadrilateral, Circle]
    names: {triangle: Triangle, rectangle: Quadrilateral, ellipse: Circle}
    data: {file: hds/labels.jsonl, by: Hand-drawn Shapes}
    stored: {generator: doodles, concepts: [Triangle, Quadrilateral, Circle], turn: 180}
    n: 300
  - label: The library's nine figures, at any turn
    task: written
    among: [Circle, Triangle, Quadrilateral, House, Arrow, Envelope, Snowman, Ladder, StickFigure]
    data: &doodles {generator: doodles, turn: 180}
    stored: *doodles
    n: 180
  - label: Capitals of Open Sans, FreeSans and Roboto, 26-way
    task: written
    among: [LetterA, LetterB, LetterC, LetterD, LetterE, LetterF, LetterG, LetterH, LetterI, LetterJ, LetterK, LetterL,
      LetterM, LetterN, LetterO, LetterP, LetterQ, LetterR, LetterS, LetterT, LetterU, LetterV, LetterW, LetterX,
      LetterY, LetterZ]
    data: {generator: glyphs, alphabet: true, families: [Open Sans, FreeSans, Roboto]}
    stored: capitals
    n: 390
  - &things
    label: Things, from five examples a class, eight-way
    task: few-shot
    shots: 5
    data: {file: quickdraw/labels.jsonl, by: "Quick, Draw!"}
  - {<<: *things, label: "The same things, with --upright", upright: true}
  - &letters
    label: Letters, from one example, twenty-way
    task: few-shot
    data: {file: oneshot/labels.jsonl, by: Omniglot}
    published: {accuracy: 96.7}
  - {<<: *letters, label: "The same letters, with --upright", upright: true}
  - {label: "A clean figure, acquired once, at any turn", task: turned, n: 180}
  - {label: "Euclid's figures, from five examples", task: members, n: 14}
  - {label: "Made-up constructions, from five examples", task: members, first: 100, n: 40}
