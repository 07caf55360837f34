"""Tables, figures and the page, drawn from a stored run.

Start at `compose`. It has `study_page` or `reproduction_page` arrange the blocks that `document` defines, and `render`
turns those into files. The other modules each make some of the blocks.
"""
