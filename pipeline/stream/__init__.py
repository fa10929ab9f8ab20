"""Learning month by month: what a month's model may know, and how it is tested."""
