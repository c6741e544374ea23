"""The skeleton, its kinematics, its skin and its collision model."""
