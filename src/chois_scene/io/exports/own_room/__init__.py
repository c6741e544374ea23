"""A run written into a copy of the glTF file that its scene came from, so that the room keeps its look."""
