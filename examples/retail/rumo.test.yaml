# yaml-language-server: $schema=../../schema/test.schema.json
defaults:
  input: { email: ana@example.com, orderId: W1 }
  results:
    customer.byEmail: { id: ana, cards: [card-1], giftCards: { gift-1: 100 } }
    order.get:
      &order {
        customerId: ana,
        status: pending,
        paymentId: card-1,
        items: [{ id: lamp-red, product: lamp, cents: 2000 }],
      }
    variant.get: { product: lamp, available: true, cents: 2500 }

cases:
  - name: a pending order is cancelled
    goal: refund
    input: { reason: no longer needed }
    approve: [{ user: local }]
    expect: { status: COMPLETED, writes: [write.cancel] }

  - name: a delivered order is returned, to a gift card if asked
    goal: refund
    input: { reason: too big, paymentId: gift-1 }
    results: { order.get: { <<: *order, status: delivered } }
    approve: [{ user: local }]
    expect: { status: COMPLETED, writes: [write.return] }

  - name: a processed order is neither
    goal: refund
    input: { reason: no longer needed }
    results: { order.get: { <<: *order, status: processed } }
    expect: { status: NO_PLAN, writes: [] }

  - name: another customer's order is left alone
    goal: refund
    input: { reason: no longer needed }
    results: { order.get: { <<: *order, customerId: bo } }
    expect: { status: DENIED, constraintId: own-order }

  - name: a cancellation needs an accepted reason
    goal: refund
    input: { reason: too big }
    expect: { status: DENIED, constraintId: accepted-reason }

  - name: a cancellation is refunded only to the original method
    goal: refund
    input: { reason: no longer needed, paymentId: gift-1 }
    expect: { status: DENIED, constraintId: refund-method }

  - name: the address changes before the items
    goal: change
    input: { address: 2 New Street, itemId: lamp-red, newItemId: lamp-blue }
    approve: [{ user: local }]
    expect: { status: COMPLETED, writes: [write.address, write.items] }

  - name: a delivered order keeps its address
    goal: change
    input: { address: 2 New Street }
    results: { order.get: { <<: *order, status: delivered } }
    expect: { status: DENIED, constraintId: still-pending }

  - name: an item is not swapped for another product
    goal: change
    input: { itemId: lamp-red, newItemId: desk-oak }
    results: { variant.get: { product: desk, available: true, cents: 2000 } }
    expect: { status: DENIED, constraintId: same-product }

  - name: a gift card must cover the difference
    goal: change
    input: { itemId: lamp-red, newItemId: lamp-blue, paymentId: gift-1 }
    expect: { status: DENIED, constraintId: difference-covered }
