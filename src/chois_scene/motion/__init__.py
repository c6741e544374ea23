"""The skeleton, the body, and the plain types that pass between stages."""
