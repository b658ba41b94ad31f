"""Moving latents toward chosen attributes. Tensors in, tensors out."""
