"""Captures of people with objects, and the official files: their own formats, and `import` into this product's."""
