# The words of clevr, learned again under each set of operators from the same renders and questions.
# They are the cogent experiment's first two models, so with a cache they are trained once.
train:
  - like: clevr
    base: clevr
    data: cogent-a
    examples: 1000
    validation: 48
    questions: {steps: 1400, batch: 16, programs: 16, learning_rate: 0.004, lexicon: {colour_apart: true}}
    each:
      - [{name: apart}, {name: apart-left, questions: {operators: left}}]
  # These keep the words that they are given, and change only how an unseen word is read.
  - {like: clevr, name: no-glossary, base: clevr, questions: {steps: 0, lexicon: {glossary: false}}}
  - {like: clevr, name: no-vectors, base: clevr, questions: {steps: 0, lexicon: {source: random, glossary: false}}}
