name: solids
description: Figures on floors, standing, behind poles and of wire. The graphs are acquired from flat examples.
trials:
  - task: classify
    model: render3d
    among: &six [Eshape, Fshape, Ashape, Hshape, Cshape, Rect]
    acquired: true
    presence: true
    data: {file: staged3d/labels.jsonl, by: POV-Ray}
    each:
      - - {label: "Six letters, on a floor", data: {where: {setting: floor}}}
        - {label: "Six letters, standing", data: {where: {setting: standing}}}
        - {label: "Six letters, on a textured floor", data: {where: {setting: textured}}}
        - {label: "Six letters, behind a pole", data: {where: {setting: occluded}}}
  - label: Four wire figures among eight, each from one drawing
    task: classify
    model: render3d
    source: sketch
    among: [Triangle, House, Lollipop, Arrow, Flag, Dome, Wheel, Bowtie]
    acquired: true
    presence: true
    shown: {Triangle: wire3d/Triangle.png, House: wire3d/House.png, Lollipop: wire3d/Lollipop.png, Arrow: wire3d/Arrow.png}
    data: {file: wire3d/labels.jsonl, by: POV-Ray}
  - label: E, F and A from the paper's camera
    task: classify
    model: render3d
    among: [Eshape, Fshape, Ashape]
    acquired: true
    presence: true
    data: {file: letters3d/labels.jsonl, by: POV-Ray}
  - task: classify
    model: render3d
    among: *six
    presence: true
    data: {generator: solids, concepts: *six, poses: [1, 1, 0], tilt: [10, 50], thickness: [0.06, 0.14], dull: 0}
    n: 72
    each:
      - - {label: "Six files, coloured figures"}
        - {label: "Six files, grey and wooden figures", data: {dull: 1}}
        - {label: "Six files, behind a pole and among blocks", data: {occluded: 1, clutter: 0.3}}
