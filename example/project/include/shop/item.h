#pragma once
#include <string>

#include "shop/money.h"

struct Item {
    std::string name;
    Money price;
};
