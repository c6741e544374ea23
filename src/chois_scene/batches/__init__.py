"""Many runs: where jobs come from, who does them, and the folder that keeps them."""
