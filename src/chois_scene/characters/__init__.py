"""The user's own rigged character, as a body that the motion is solved on."""
