name: synonyms
description: CLEVR-SYN, in which the words of programs give way to synonyms that were never trained on.
train: models/operators.yaml
trials:
  - label: Official questions, real pictures
    task: synonyms
    data: {questions: clevr/image_questions.json, about: clevr/images, by: CLEVR}
    published: &paper {easy: 92.1, medium: 81.2, hard: 73.4}
  - task: synonyms
    data: clevr
    n: 40
    each:
      - - label: Our questions, our renders
          n: 100
          correlations: true
          published:
            <<: *paper
            correlation of cube and box: 0.06
            correlation of sphere and ball: -0.02
            correlation of large and huge: 0.97
            correlation of small and little: 0.91
            correlation of metal and metallic: 0.69
            correlation of rubber and elastic: 0.68
            correlation of red and burgundy: 0.15
            correlation of blue and azure: 0.55
            correlation of brown and chocolate: 0.2
            correlation of yellow and mustard: 0.05
            correlation of left and left_of: 1.0
            correlation of front and front_of: 0.98
            correlation of same_color and matching_color: 0.86
            correlation of same_material and identical_material: 0.75
            correlation of same_shape and congruent_shape: 0.66
        - {label: Without the glossary, model: no-glossary}
        - {label: Without word vectors, model: no-vectors}
        - {label: Trained briefly on CoGenT A, model: apart}
        - label: The same, with LEFT's operators
          model: apart-left
          operators: left
          published: {easy: 81.9, medium: 64.8, hard: 49.5}
