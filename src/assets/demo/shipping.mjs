const FREE_FROM = 50;

export function shippingCost(subtotal, { express = false } = {}) {
  if (express) return 12;
  // The demo's bug: an order of exactly 50 should ship free.
  return subtotal > FREE_FROM ? 0 : 5;
}
