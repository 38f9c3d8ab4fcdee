"""One capture outside the pipeline, made by the pipeline's steps."""
