"""What a C or C++ file declares and what it uses, found without a compiler."""
