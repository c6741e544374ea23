"""Reports on folders of runs. Everything is measured from their files."""
