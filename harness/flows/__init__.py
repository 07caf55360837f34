"""Files in, one typed table out, with its address columns and its class named."""
