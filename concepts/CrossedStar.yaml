format: 3
name: CrossedStar
description: A star in one stroke, such as a pentagram. Its corners are sharp and all turn one way, so its lines cross.
parts:
  sides: {is: [Line, not loose], count: 5+, ring: acute, turns: same}
