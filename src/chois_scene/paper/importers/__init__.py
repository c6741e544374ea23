"""`import`: the official files, converted to this product's formats."""
