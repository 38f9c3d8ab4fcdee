"""Cut a failing trace down to a small one that still fails."""
