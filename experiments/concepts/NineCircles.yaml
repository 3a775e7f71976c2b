name: NineCircles
description: Three circles of each colour.
parts:
  reds: {is: [circle, red], count: 3}
  yellows: {is: [circle, yellow], count: 3}
  blues: {is: [circle, blue], count: 3}
