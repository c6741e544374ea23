"""From captured clips to demonstrations, and from those to weights."""
