"""From a picture to its ink, its fills and its paper."""
