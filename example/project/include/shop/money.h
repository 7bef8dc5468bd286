#pragma once
#include <cstdint>

struct Money {
    std::int64_t cents = 0;
};

inline Money operator+(Money a, Money b) { return {a.cents + b.cents}; }
