"""Workers, pools, memory and the cache. It runs functions, and knows nothing of cells or trees."""
