"""The page in the browser. viser is an extra, so what needs it is imported only once a server runs."""
