"""The harness beside stock Weka and pandas. Run `make bench`, or `python -m benchmarks --help`."""
