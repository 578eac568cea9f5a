# yaml-language-server: $schema=../../schema/test.schema.json
defaults:
  user: dev
  results:
    repoGetPullRequest:
      &pull {
        state: open,
        head: { sha: abc },
        base: { ref: main },
        html_url: "https://git.example.com/acme/app/pulls/7",
      }
    getChecks: [{ status: success }]
    isMerged: { <<: *pull, merged: true }

cases:
  - name: a maintainer confirms a merge
    goal: merge
    input: &seven { repo.owner: acme, repo.repo: app, repo.pull.index: 7 }
    approve: [{ user: mia, roles: [maintainer] }]
    expect: { status: COMPLETED, roles: [maintainer], writes: [repoMergePullRequest] }

  - name: a push during the wait asks again
    goal: merge
    input: *seven
    replies:
      repoGetPullRequest:
        - { result: *pull, times: 1 }
        - { result: { <<: *pull, head: { sha: def } } }
    approve: [{ user: mia, roles: [maintainer] }]
    expect: { status: AWAITING_CONFIRMATION, writes: [] }

  - name: a check that has not passed stops it
    goal: merge
    input: *seven
    results: { getChecks: [{ status: success }, { status: pending }] }
    expect: { status: DENIED, constraintId: checks-pass }

  - name: a closed pull request is not merged
    goal: merge
    input: *seven
    results: { repoGetPullRequest: { <<: *pull, state: closed } }
    expect: { status: DENIED, constraintId: open }

  - name: only a stale repository is archived
    goal: archive-stale
    input: { orgs.org: acme, since: 2025-01-01 }
    results:
      orgListRepos: [{ name: old, owner: { login: acme } }, { name: app, owner: { login: acme } }]
      isArchived: { archived: true }
    replies:
      repoGet:
        - when: facts["repo.repo"] == "old"
          result: { full_name: acme/old, archived: false, updated_at: 2023-05-01T09:00:00Z }
        - result: { full_name: acme/app, archived: false, updated_at: 2025-06-01T09:00:00Z }
    approve: [{ user: mia, roles: [maintainer] }]
    expect: { status: COMPLETED, constraintId: stale, items: { completed: 1, refused: 1 }, writes: [repoEdit] }
