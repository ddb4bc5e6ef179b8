"""Rows of sparse cells, as they pass from stage to stage."""
