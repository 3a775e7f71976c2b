format: 2
name: Star
description: A star, drawn round its edge or with lines that cross.
parts:
  figure: OutlinedStar or CrossedStar
