"""From trees to event pairs, and from a subtree back to text."""
