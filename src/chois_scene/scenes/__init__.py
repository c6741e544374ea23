"""Labelled scenes: reading them, generating them, and asking about their space."""
