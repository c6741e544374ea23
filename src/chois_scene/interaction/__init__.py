"""The CHOIS diffusion model: from a schedule to a motion."""
