"""What other tools know: the compile database, the compiler, Ninja and Doxygen."""
