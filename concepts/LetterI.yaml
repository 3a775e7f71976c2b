format: 3
name: LetterI
description: An upright capital I, of a stem, with or without a bar at each end.
about: text
parts:
  stem: [Line, vertical]
  bars: {is: [Line, horizontal], count: 0-2}
relations:
  - [stem, ends_on, bars]
  - [stem, longer, bars]
