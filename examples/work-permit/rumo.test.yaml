# yaml-language-server: $schema=../../schema/test.schema.json
defaults:
  goal: release
  input: { permitId: WP-1001 }
  user: tech
  roles: [technician]
  results:
    permit.get: { id: WP-1001, employeeId: E-7, status: APPROVED }
    training.getStatus: { valid: true }
    risk.assess: { controlled: true }
    compliance.check: { ok: true }
    permit.verifyRelease: { status: RELEASED }

cases:
  - name: a release waits for a supervisor
    expect:
      status: AWAITING_CONFIRMATION
      roles: [supervisor]
      writes: []
      plan:
        [
          permit.get,
          training.getStatus,
          risk.assess,
          compliance.check,
          release.decide,
          permit.release,
          permit.verifyRelease,
        ]

  - name: an approved release is sent once
    approve: [{ user: boss, roles: [supervisor] }]
    expect: { status: COMPLETED, writes: [permit.release] }

  - name: a technician who is also a supervisor cannot approve their own request
    approve: [{ user: tech, roles: [supervisor] }]
    expect: { status: AWAITING_CONFIRMATION, writes: [] }

  - name: only a technician may ask
    roles: []
    expect: { status: DENIED }

  - name: a draft is not released
    results: { permit.get: { id: WP-1001, employeeId: E-7, status: DRAFT } }
    expect: { status: DENIED, constraintId: approved-before-release, writes: [] }

  - name: lapsed training stops the release
    results: { training.getStatus: { valid: false } }
    expect: { status: DENIED, constraintId: checks-passed, writes: [] }

  - name: the internal source stands in when compliance times out
    goal: assess
    failures: { compliance.check: TIMEOUT }
    results: { compliance.checkInternal: { ok: false } }
    expect: { status: COMPLETED, outputs: { releasable: false } }
