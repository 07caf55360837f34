"""A tree that is safe to hand over: making it, using it and checking it."""
