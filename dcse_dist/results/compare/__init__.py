"""What is typical of each part of a corpus."""
