"""What the Snakefile does around its rules: plan, lock, discard, show progress, summarise."""
