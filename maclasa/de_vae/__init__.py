"""DE-VAE as its paper describes it (Samanta et al., 2020), to compare with the shipped slider."""
