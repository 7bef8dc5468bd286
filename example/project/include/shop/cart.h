#pragma once
#include <vector>

#include "shop/item.h"

struct Cart {
    std::vector<Item> items;
    Money total() const;
};
