name: questions
description: Questions answered from their text, and CLEVR's concept graphs.
library: [concepts]
trials:
  - label: Official questions, true scene graphs
    task: ask
    model: none
    data: &graphs {questions: clevr/val_questions.json, about: clevr/val_scenes.json, by: CLEVR}
  - {label: "The same, with LEFT's operators", task: ask, model: none, data: *graphs, operators: left}
  - label: Our questions, our renders
    task: ask
    model: clevr
    data: clevr
    forced: true
    sure: 0.99
    published: {accuracy: 99.7}
  - label: Official questions, real pictures
    task: ask
    model: clevr
    data: {questions: clevr/image_questions.json, about: clevr/images, by: CLEVR}
    sure: 0.99
    published: {accuracy: 99.7}
  - label: The last 87 of those pictures
    task: ask
    model: clevr
    data: {questions: clevr/image_questions.json, about: clevr/images, by: CLEVR, skip: 100}
    sure: 0.99
  - label: Counting and yes/no about concepts in grids
    task: ask
    n: 100
    data:
      generator: figures
      concepts: [BoxedT, BoxedL, Eshape]
      side: [30, 30]
      size: [5, 11]
      colours: 9
      distractors: [3, 7]
      among: [Lshape, Tshape, Fshape, Eshape, Plus, Zshape, BoxedT, BoxedL, Rect, block]
  - label: CLEVR concept graphs, one to a scene
    task: classify
    model: clevr
    among: [Graph1, Graph2, Graph3]
    data: {generator: clevr, width: 384, objects: [3, 6], concepts: [Graph1, Graph2, Graph3]}
    published: {accuracy: 56.0}
