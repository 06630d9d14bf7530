"""The socket that keeps an open page current."""
