"""ARFF, the JVM, scoring and the tree parser. Only `jvm.py`, `instances.py` and `model.py` import Weka."""
