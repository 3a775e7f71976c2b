name: everyday
description: Questions as people type them, and programs with the grammar's synonyms.
trials:
  - task: reads
    file: clevr/human_questions.txt
    by: CLEVR-Humans
    each:
      - - {label: "People's questions, the first 1,500", n: 1500}
        - {label: "People's questions, the last 500", skip: 1500, n: 500}
  - task: everyday
    data: {file: clevr/everyday_questions.jsonl, by: CLEVR; model-written questions}
    each:
      - - {label: "Everyday questions, from pixels", about: clevr/images}
        - {label: "Everyday questions, true scene graphs", about: clevr/image_scenes.json, model: none}
  - label: ReaSCAN's released examples, as commands
    task: ground
    data: {file: reascan/released.json, by: ReaSCAN}
    n: 1356
  - label: ReaSCAN's released examples, as programs with small(x) and big(x)
    task: ground
    programs: true
    data: {file: reascan/released.json, by: ReaSCAN}
    n: 1356
