"""Words and languages: vocabularies, lemmas and stop lists."""
