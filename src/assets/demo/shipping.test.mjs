import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shippingCost } from './shipping.mjs';

test('charges for a small order', () => assert.equal(shippingCost(20), 5));
test('ships a large order free', () => assert.equal(shippingCost(80), 0));
test('ships an order of exactly 50 free', () => assert.equal(shippingCost(50), 0, 'shipping was charged on 50'));
test('charges for express delivery', () => assert.equal(shippingCost(80, { express: true }), 12));
