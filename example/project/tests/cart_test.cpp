#include "shop/cart.h"

int main() { return Cart{}.total().cents != 0; }
