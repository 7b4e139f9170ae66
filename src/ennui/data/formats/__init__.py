"""Every format of table is first made into one kind of grid, so that all are read alike."""
