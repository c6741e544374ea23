"""`evaluate` on paired data: the paper's Tables 1 to 3."""
