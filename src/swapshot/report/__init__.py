"""The verdict on each pair, and the files and tables that show it."""
