"""What a stored run means: the verdicts on the paper's numbers and claims, the statistics and the recommendation."""
