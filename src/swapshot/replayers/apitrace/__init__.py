"""apitrace's eglretrace and glretrace."""
