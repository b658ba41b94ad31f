"""The map: a t-SNE layout of latents, and what can be drawn on it."""
