"""A checkpoint as a Hub repository, and the Space that serves it."""
