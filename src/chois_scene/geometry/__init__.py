"""Transforms, surfaces as points and triangles, and distances to them."""
