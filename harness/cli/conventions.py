"""What all commands have alike: the exit statuses, and the example that ends a help page."""

FAILED, BAD_INPUT, BUG = 1, 2, 3


def example(*lines: str) -> str:
    """Format the end of a help page. Its first character stops the lines from being wrapped."""
    return "\n".join(["\b", "Example:", *(f"  iptrunc {line}" for line in lines)])
