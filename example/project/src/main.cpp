#include "shop/cart.h"
#include "shop/logging.h"

Item tea();
Money tax(Money net);

int main() {
    Cart cart{{tea()}};
    LogLine(Severity::info) << (cart.total() + tax(cart.total())).cents;
}
