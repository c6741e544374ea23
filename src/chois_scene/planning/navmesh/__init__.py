"""Shortest paths on a scene's own navmesh."""
