"""ARFF, the JVM, scoring and the tree parser.

Only `jvm.py`, `instances.py`, `training_set.py` and `model.py` import Weka.
"""
