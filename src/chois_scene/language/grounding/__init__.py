"""From the phrases of a step to the instances that they may mean."""
