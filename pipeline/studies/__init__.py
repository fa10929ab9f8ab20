"""What a study measures, and the figures and verdicts that follow from it."""
