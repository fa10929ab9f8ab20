"""Naive Bayes as counts, and the rounds that grow them."""
