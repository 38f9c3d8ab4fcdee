"""results/report/: a page that opens from a file, offline, wherever the folder is moved."""
