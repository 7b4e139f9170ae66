"""One module for each chapter, and the book that binds them."""
