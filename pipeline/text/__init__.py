"""Text becomes hashed words and markers."""
