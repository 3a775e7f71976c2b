format: 3
name: Comet
description: A triangle with a long tail of sharp bends on one side.
parts:
  head: Triangle
  tail: {is: Line, count: 3+, chain: acute}
relations:
  - [tail.first, ends_on, head.base]
where:
  - length(tail) > 2 * length(head.base)
  - 50 < angle(tail.first, head.base) < 70
