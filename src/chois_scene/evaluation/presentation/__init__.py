"""What a report shows: its page, tables, plots and pictures."""
