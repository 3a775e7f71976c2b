name: table-transfer
description: Six letters, acquired with each model and recognised with each.
trials:
  - task: transfer
    concepts: [Eshape, Fshape, Ashape, Hshape, Cshape, Rect]
    n: 6
    each:
      - - {label: From a grid, source: grid}
        - {label: From a drawing, source: sketch}
        - {label: From a render, source: render3d}
      - - {column: to a grid, model: grid}
        - {column: to a drawing, model: sketch}
        - {column: to a render, model: render3d}
