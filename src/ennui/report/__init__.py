"""What goes on a page: figures and tables, computed sentences and the privacy rules."""
