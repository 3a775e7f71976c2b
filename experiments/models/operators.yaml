# The words of clevr, learned again by a short recipe under each set of operators, from the same renders and questions.
train:
  - like: clevr
    base: clevr
    examples: 1000
    questions: {steps: 700, batch: 16, programs: 16, learning_rate: 0.004}
    each:
      - [{name: short}, {name: short-left, questions: {operators: left}}]
  # These keep the words that they are given, and change only how an unseen word is read.
  - {like: clevr, name: no-glossary, base: clevr, questions: {steps: 0, lexicon: {glossary: false}}}
  - {like: clevr, name: no-vectors, base: clevr, questions: {steps: 0, lexicon: {source: random, glossary: false}}}
