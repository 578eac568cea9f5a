# yaml-language-server: $schema=../../schema/test.schema.json
defaults:
  input: { permitId: WP-1001 }
  results: { workPermit.open: { id: WP-1001, days: 5 } }

cases:
  - name: opening a permit asks nobody
    goal: open-permit
    expect: { status: COMPLETED, writes: [], outputs: { permit: { days: 5 } } }

  - name: a new validity waits for a yes
    goal: update-validity
    input: { days: 10 }
    expect: { status: AWAITING_CONFIRMATION, plan: [workPermit.open, workPermit.updateValidity], writes: [] }

  - name: a removal that breaks a business rule changes nothing
    goal: remove-component
    input: { component: height }
    failures: { workPermit.components.remove: BUSINESS_RULE }
    approve: [{ user: local }]
    expect: { status: FAILED, writes: [] }
