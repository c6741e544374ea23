"""What is written and read again: plans, runs and exports."""
