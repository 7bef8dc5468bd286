#include "shop/cart.h"

Money Cart::total() const {
    Money sum;
    for (const Item& item : items) sum = sum + item.price;
    return sum;
}
