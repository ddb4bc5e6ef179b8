"""What the machine gives: cores, memory, workers, the compiler, caches and safe writing."""
