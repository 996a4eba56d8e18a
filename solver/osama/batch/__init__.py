"""Running work over many deals: workers, records, and output that survives interruption."""
