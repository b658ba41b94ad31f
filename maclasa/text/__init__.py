"""Plain strings: sentences, and what makes one fit to learn from or to show."""
