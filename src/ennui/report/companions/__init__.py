"""The companions' chapters. They read only published aggregates, and so need no data or extra."""
