"""Compilations, edges and readers. A graph never changes once it is made, and only `sides.py` makes two of them."""
