"""The configuration and the cases table, read and checked."""
