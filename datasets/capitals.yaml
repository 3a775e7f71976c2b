# The capitals A to Z, from the fonts that matplotlib ships. See README.md.
generator: glyphs
alphabet: true
