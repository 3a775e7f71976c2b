"""The parts and the words that formulas find in a drawing: regions, outlines, arrows and colours."""
