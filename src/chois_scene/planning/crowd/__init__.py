"""Several people at once. Each is planned in turn, round the ways of those before."""
