"""From latents to text, a token at a time, on the fastest engine that the device has."""
