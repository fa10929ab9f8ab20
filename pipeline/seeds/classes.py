"""The classes. In arrays a sentiment is an int8 index into `CLASSES`, or `NONE`."""

CLASSES = ("negative", "neutral", "positive")
POLAR = ("negative", "positive")
NONE, NEGATIVE, NEUTRAL, POSITIVE = -1, 0, 1, 2
