# yaml-language-server: $schema=../../schema/test.schema.json
defaults:
  goal: offboard
  input: { email: ana@example.com }
  results:
    # The members of all pages, as `items` gathers them.
    chat.find: [{ id: 1, email: ana@example.com }, { id: 2, email: bo@example.com }]
  replies:
    mail.await:
      - { result: { state: archiving }, times: 100 }
      - { status: 404 }

cases:
  - name: one confirmation closes all three accounts, however long mail takes
    approve: [{ user: local }]
    expect: { status: COMPLETED, writes: [chat.remove, mail.close, crm.remove] }

  - name: someone who is not in chat is not removed from it
    results: { chat.find: [] }
    approve: [{ user: local }]
    expect: { status: COMPLETED, writes: [mail.close, crm.remove] }

  - name: a CRM that refuses undoes nothing in the others
    failures: { crm.remove: AUTHORIZATION_ERROR }
    approve: [{ user: local }]
    expect: { status: FAILED, writes: [chat.remove, mail.close] }

  - name: two chat accounts stop it
    results:
      chat.find: [{ id: 1, email: ana@example.com }, { id: 2, email: ana@example.com }]
    expect: { status: DENIED, constraintId: one-chat-account, writes: [] }
