"""A table of scores, read into `Ratings`."""
