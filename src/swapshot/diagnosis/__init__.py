"""Why a picture is wrong: one module for each diagnosis, and one for each stage of the search."""
