format: 3
name: Polygon
description: Three lines or more that meet in turn, and close.
parts:
  sides: {is: Line, count: 3+, ring: meets}
