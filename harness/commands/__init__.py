"""One module for each command: it joins the parts below and talks to the user."""
