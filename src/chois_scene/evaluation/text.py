"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """On one line, with the characters that XML and UTF-8 cannot hold spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in " ".join(text.split()))
