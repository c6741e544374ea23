"""Many runs: the sources of jobs, the executors that run them, and the folder that keeps the results."""
