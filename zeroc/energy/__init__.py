"""Energy networks, the Langevin sampler and model folders."""
