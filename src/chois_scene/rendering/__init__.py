"""Pictures of scenes, plans and motion, drawn with no display or GPU."""
