"""The slider: a user's text at other levels of sentiment."""
