"""Phones: reaching them, sharing them, changing them and leaving them as they were found."""
