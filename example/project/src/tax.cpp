#include "shop/money.h"

Money tax(Money net) { return {net.cents / 5}; }
