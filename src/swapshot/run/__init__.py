"""The workflow's two sides: what the rules ask of the corpus, and the command that runs Snakemake."""
