# Letters of a made-up alphabet. See README.md.
generator: characters
