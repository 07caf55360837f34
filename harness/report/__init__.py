"""Tables, figures and the page, drawn from a stored run."""
