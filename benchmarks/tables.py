"""Benchmarks print Markdown tables, ready for the docs."""


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print(*("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]), "", sep="\n")
