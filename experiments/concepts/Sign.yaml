format: 3
name: Sign
description: A wide box on a post, with a dash below that.
parts: {board: Rect, post: Line, dash: Line}
relations:
  - [post, ends_on, board]
  - [dash, collinear, post]
where:
  - width(board) > 1.5 * height(board)
