"""Sources and benchmarks: readers, counting, splits and bundled data."""
