"""Relations between the boxes of any two parts."""
