"""The classes. In arrays a sentiment is an int8 index into `SENTIMENTS`, or `NONE`."""

SENTIMENTS = ("negative", "neutral", "positive")
POLAR = ("negative", "positive")
NONE, NEGATIVE, NEUTRAL, POSITIVE = -1, 0, 1, 2
