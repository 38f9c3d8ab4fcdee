"""Reading pictures, comparing them and showing where they differ."""
