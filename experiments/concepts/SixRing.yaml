format: 3
name: SixRing
description: Six lines that meet at obtuse corners, and close.
parts:
  sides: {is: Line, count: 6, ring: obtuse}
