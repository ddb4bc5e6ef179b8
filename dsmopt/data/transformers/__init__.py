"""Hugging Face encoders as sources of word vectors. Only `encoder.py` and `folder.py` need the optional libraries."""
