"""A build-impact gate for C and C++ repositories."""
