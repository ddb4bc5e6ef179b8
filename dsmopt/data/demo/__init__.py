"""The counts that the demo runs on. WORDNET.txt gives their origin and licence, and rebuild.py makes them."""

from pathlib import Path


def demo_counts_path() -> Path:
    return Path(__file__).with_name("wordnet.npz")
