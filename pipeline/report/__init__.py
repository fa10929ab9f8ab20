"""What a run says of itself, as data and as a page."""
