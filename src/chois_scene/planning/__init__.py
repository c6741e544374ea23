"""From a step and a scene to waypoints."""
