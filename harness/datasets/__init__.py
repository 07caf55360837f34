"""The paper's datasets, the stand-in and the generated demo: where they are, and how to read them."""
