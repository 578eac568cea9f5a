# yaml-language-server: $schema=../../schema/test.schema.json
defaults:
  goal: transfer
  input: { fromId: ACME, toId: GLOBEX, cents: 1000000 }
  user: cleo
  roles: [clerk]
  results:
    source.get: { id: ACME, owner: Acme, open: true, available: 5000000 }
    target.get: { id: GLOBEX, owner: Globex, open: true, available: 0 }
    hold.place: { id: H-1 }
    transfer.check: { status: posted }

cases:
  - name: up to 10,000 a supervisor is enough
    approve: [{ user: sam, roles: [supervisor] }]
    expect: { status: COMPLETED, roles: [supervisor], writes: [hold.place, transfer.post] }

  - name: above that, nothing is held until treasury approves too
    input: { cents: 1000001 }
    approve: [{ user: sam, roles: [supervisor] }]
    expect: { status: AWAITING_CONFIRMATION, roles: [supervisor, treasury], writes: [] }

  - name: with both, it is posted
    input: { cents: 1000001 }
    approve: [{ user: sam, roles: [supervisor] }, { user: tess, roles: [treasury] }]
    expect: { status: COMPLETED, writes: [hold.place, transfer.post] }

  - name: the hold is released if the bank refuses to post
    failures: { transfer.post: BUSINESS_RULE }
    approve: [{ user: sam, roles: [supervisor] }]
    expect: { status: FAILED, writes: [hold.place, hold.release] }

  - name: nobody pays more than they have
    input: { cents: 9000000 }
    expect: { status: DENIED, constraintId: enough-money, writes: [] }

  - name: a closed account is not paid
    results: { target.get: { id: GLOBEX, owner: Globex, open: false } }
    expect: { status: DENIED, constraintId: two-open-accounts, writes: [] }
