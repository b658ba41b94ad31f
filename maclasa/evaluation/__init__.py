"""Scoring texts with judges that had no part in training or choosing them."""
