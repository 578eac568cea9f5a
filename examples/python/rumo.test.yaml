# yaml-language-server: $schema=../../schema/test.schema.json
defaults: { tool: refund, input: { order_id: "8" } }

cases:
  - name: a small refund needs nobody
    input: { cents: 10000 }
    expect: { status: COMPLETED, writes: [refund] }

  - name: a larger one needs a manager
    input: { cents: 10001 }
    expect: { status: AWAITING_CONFIRMATION, roles: [manager], writes: [] }

  - name: a refund of nothing is denied
    input: { cents: 0 }
    expect: { status: DENIED, constraintId: positive }

  - name: a refund that times out is not sent again
    input: { cents: 500 }
    failures: { refund: TIMEOUT }
    expect: { status: IN_DOUBT, writes: [refund] }
