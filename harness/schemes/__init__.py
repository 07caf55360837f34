"""What happens to addresses: pure functions of the distinct addresses."""
