"""The stages of a training run. `maclasa.training.pipeline` puts them in order."""
