"""ARFF, the JVM, scoring and the tree parser. Only `jvm.py` imports Weka."""
