"""The page in the browser. viser is an extra, so `server.check_servable` is called before the rest is imported."""
