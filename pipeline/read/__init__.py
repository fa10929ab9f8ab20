"""Files in any format become posts."""
