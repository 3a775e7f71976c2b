format: 1
name: Tetrahedron
description: Six edges that join four corners, each to each. Opposite edges do not meet.
parts: {ab: Line, ac: Line, ad: Line, bc: Line, bd: Line, cd: Line}
relations:
  - [ab, meets, ac]
  - [ab, meets, ad]
  - [ab, meets, bc]
  - [ab, meets, bd]
  - [ac, meets, ad]
  - [ac, meets, bc]
  - [ac, meets, cd]
  - [ad, meets, bd]
  - [ad, meets, cd]
  - [bc, meets, bd]
  - [bc, meets, cd]
  - [bd, meets, cd]
  - [ab, not touches, cd]
  - [ac, not touches, bd]
  - [ad, not touches, bc]
