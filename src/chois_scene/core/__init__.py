"""The types that pass between stages: steps, contacts, constraints, segments, plans and motion."""
