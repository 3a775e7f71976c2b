name: table-pictures
description: ZeroC's tables on 3D letters and on CLEVR, with its ablations of inference and its baselines.
trials:
  - task: classify
    column: 3D letters
    model: render3d
    among: [Eshape, Fshape, Ashape]
    acquired: true
    data: letters3d
    n: 30
    each:
      - - {label: ZeroC, published: {accuracy: 60.7}}
        - {label: "ZeroC, joint", method: joint, n: 10}
        - &relations {label: Without relation energies, without: relations}
        - &composition {label: Without the composed energy, without: composition}
        - {label: Statistics, rule: statistics, published: {accuracy: 33.3}}
  - task: classify
    column: CLEVR concept graphs
    model: clevr
    among: [Graph1, Graph2, Graph3]
    data: {generator: clevr, width: 384, objects: [3, 6], concepts: [Graph1, Graph2, Graph3]}
    n: 30
    each:
      - - {label: ZeroC, published: {accuracy: 56.0}}
        - *relations
        - *composition
        - {label: Statistics, rule: statistics, published: {accuracy: 33.4}}
  - {label: CADA-VAE, column: CLEVR concept graphs, task: quoted, published: {accuracy: 45.3}}
  - task: detect
    column: 3D letters
    model: render3d
    data: letters3d
    presence: false
    n: 30
    each:
      - - {label: ZeroC, published: {IoU: 94.4}}
        - {label: Statistics, rule: statistics, published: {IoU: 2.53}}
        - {label: All foreground, rule: all foreground}
