"""Building a checkpoint from a recipe, stage by stage."""
