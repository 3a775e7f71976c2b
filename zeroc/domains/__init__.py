"""A folder for each kind of image, and for each family of words that several kinds share."""
