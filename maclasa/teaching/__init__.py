"""Aspects learned in seconds from a few examples, on the frozen latent space."""
