"""Read, clean and simulate tables of people, times, ratings and features."""
