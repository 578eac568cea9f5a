# yaml-language-server: $schema=../../schema/test.schema.json
defaults:
  goal: release-all
  user: tech
  roles: [technician]
  results:
    permits.listOpen: [{ id: WP-1 }, { id: WP-2 }, { id: WP-3 }, { id: WP-4 }]
    permit.checkReleased: { status: RELEASED }
  replies:
    permit.get:
      - { when: facts.permitId == "WP-3", result: { status: DRAFT, trained: true } }
      - { when: facts.permitId == "WP-4", result: { status: APPROVED, trained: false } }
      - { result: { status: APPROVED, trained: true } }

cases:
  - name: one confirmation releases those that qualify, and queues the rest
    approve: [{ user: sam, roles: [supervisor] }]
    expect:
      status: COMPLETED
      roles: [supervisor]
      items: { completed: 2, diverted: 2 }
      writes: [permit.release, permit.release, review.queue, review.queue]

  - name: a draft is queued, and nobody is asked
    results: { permits.listOpen: [{ id: WP-3 }] }
    expect: { status: COMPLETED, constraintId: approved, writes: [review.queue] }

  - name: so is a permit whose worker is not trained
    results: { permits.listOpen: [{ id: WP-4 }] }
    expect: { status: COMPLETED, constraintId: trained, writes: [review.queue] }

  - name: only a technician may ask
    roles: []
    expect: { status: DENIED }
