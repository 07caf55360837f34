"""The paper's datasets, the stand-in and the generated demo: where they are, and how to read them.

`recipe` and `layouts` have the types that describe a dataset. Each dataset has a module with its recipe, and
`catalogue` lists them. Given a recipe, `fetch` downloads the files, `finding` finds them, and `reader` makes one table.
"""
