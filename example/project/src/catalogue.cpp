#include "shop/item.h"

Item tea() { return {"Tea", {350}}; }
