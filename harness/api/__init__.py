"""The Python interface, which the command line calls too. Each function groups its keywords, and calls a command.

They import their work late, so that a usage error comes at once.
"""
