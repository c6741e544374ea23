"""CHOIS as published (Li et al., ECCV 2024): its model, its task, its baseline planner, its data and its tables."""
