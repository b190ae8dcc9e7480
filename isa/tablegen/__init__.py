"""Compiles the text tables in isa/tables into C++ arrays, at build time."""
