# Gitea API, imported by `rumo import openapi`.
# Do not edit it: `include` it and `patch` its capabilities, so that importing again loses nothing.
#
# It reads these environment variables:
#   GITEA_URL                         The base URL. The document gives /api/v1
#   GITEA_AUTHORIZATION_HEADER_TOKEN  The whole value of the header key Authorization.

services:
  - id: gitea-bbe85019
    aka: gitea
    url: ${env.GITEA_URL}
    headers:
      authorization: ${env.GITEA_AUTHORIZATION_HEADER_TOKEN}

capabilities:
  # Write orgs.org for org.org_74e74464.
  # For every page, add the capability: { merge: orgListRepos, run: { http: { next: { page: page } } } }
  - id: orgListRepos
    description: List an organization's repos
    domain: gitea
    effect: read
    requires:
      - org.org_74e74464
    optional:
      - orgListRepos.page
      - orgListRepos.limit
    provides:
      - orgListRepos.result
    resource: gitea/orgs/${facts["org.org_74e74464"]}
    run:
      http:
        method: GET
        service: gitea-bbe85019
        path: /orgs/${facts["org.org_74e74464"]}/repos
        query:
          page: ${facts["orgListRepos.page"]}
          limit: ${facts["orgListRepos.limit"]}
        paged: 'next: { page: page }'
  - id: repoGet
    description: Get a repository
    domain: gitea
    effect: read
    requires:
      - repo.owner
      - repo.repo
    provides:
      - repoGet.result
    resource: gitea/repos/${facts["repo.owner"]}/${facts["repo.repo"]}
    run:
      http:
        method: GET
        service: gitea-bbe85019
        path: /repos/${facts["repo.owner"]}/${facts["repo.repo"]}
  - id: repoEdit
    description: Edit a repository's properties. Only fields that are set will be changed.
    domain: gitea
    effect: write
    requires:
      - repo.owner
      - repo.repo
    optional:
      - repoEdit.allow_fast_forward_only_merge
      - repoEdit.allow_manual_merge
      - repoEdit.allow_merge_commits
      - repoEdit.allow_rebase
      - repoEdit.allow_rebase_explicit
      - repoEdit.allow_rebase_update
      - repoEdit.allow_squash_merge
      - repoEdit.archived
      - repoEdit.autodetect_manual_merge
      - repoEdit.default_allow_maintainer_edit
      - repoEdit.default_branch
      - repoEdit.default_delete_branch_after_merge
      - repoEdit.default_merge_style
      - repoEdit.description
      - repoEdit.enable_prune
      - repoEdit.external_tracker
      - repoEdit.external_wiki
      - repoEdit.has_actions
      - repoEdit.has_code
      - repoEdit.has_issues
      - repoEdit.has_packages
      - repoEdit.has_projects
      - repoEdit.has_pull_requests
      - repoEdit.has_releases
      - repoEdit.has_wiki
      - repoEdit.ignore_whitespace_conflicts
      - repoEdit.internal_tracker
      - repoEdit.mirror_interval
      - repoEdit.name
      - repoEdit.private
      - repoEdit.projects_mode
      - repoEdit.template
      - repoEdit.website
    provides:
      - repoEdit.result
    resource: gitea/repos/${facts["repo.owner"]}/${facts["repo.repo"]}
    summary: PATCH /repos/${facts["repo.owner"]}/${facts["repo.repo"]}
    run:
      http:
        method: PATCH
        service: gitea-bbe85019
        path: /repos/${facts["repo.owner"]}/${facts["repo.repo"]}
        body:
          allow_fast_forward_only_merge: ${facts["repoEdit.allow_fast_forward_only_merge"]}
          allow_manual_merge: ${facts["repoEdit.allow_manual_merge"]}
          allow_merge_commits: ${facts["repoEdit.allow_merge_commits"]}
          allow_rebase: ${facts["repoEdit.allow_rebase"]}
          allow_rebase_explicit: ${facts["repoEdit.allow_rebase_explicit"]}
          allow_rebase_update: ${facts["repoEdit.allow_rebase_update"]}
          allow_squash_merge: ${facts["repoEdit.allow_squash_merge"]}
          archived: ${facts["repoEdit.archived"]}
          autodetect_manual_merge: ${facts["repoEdit.autodetect_manual_merge"]}
          default_allow_maintainer_edit: ${facts["repoEdit.default_allow_maintainer_edit"]}
          default_branch: ${facts["repoEdit.default_branch"]}
          default_delete_branch_after_merge: ${facts["repoEdit.default_delete_branch_after_merge"]}
          default_merge_style: ${facts["repoEdit.default_merge_style"]}
          description: ${facts["repoEdit.description"]}
          enable_prune: ${facts["repoEdit.enable_prune"]}
          external_tracker: ${facts["repoEdit.external_tracker"]}
          external_wiki: ${facts["repoEdit.external_wiki"]}
          has_actions: ${facts["repoEdit.has_actions"]}
          has_code: ${facts["repoEdit.has_code"]}
          has_issues: ${facts["repoEdit.has_issues"]}
          has_packages: ${facts["repoEdit.has_packages"]}
          has_projects: ${facts["repoEdit.has_projects"]}
          has_pull_requests: ${facts["repoEdit.has_pull_requests"]}
          has_releases: ${facts["repoEdit.has_releases"]}
          has_wiki: ${facts["repoEdit.has_wiki"]}
          ignore_whitespace_conflicts: ${facts["repoEdit.ignore_whitespace_conflicts"]}
          internal_tracker: ${facts["repoEdit.internal_tracker"]}
          mirror_interval: ${facts["repoEdit.mirror_interval"]}
          name: ${facts["repoEdit.name"]}
          private: ${facts["repoEdit.private"]}
          projects_mode: ${facts["repoEdit.projects_mode"]}
          template: ${facts["repoEdit.template"]}
          website: ${facts["repoEdit.website"]}
  # For every page, add the capability: { merge: repoGetCombinedStatusByRef, run: { http: { next: { page: page }, items: result.statuses } } }
  - id: repoGetCombinedStatusByRef
    description: Get a commit's combined status, by branch/tag/commit reference
    domain: gitea
    effect: read
    requires:
      - repo.owner
      - repo.repo
      - repo.commit.ref
    optional:
      - repoGetCombinedStatusByRef.page
      - repoGetCombinedStatusByRef.limit
    provides:
      - repoGetCombinedStatusByRef.result
    resource: gitea/repos/${facts["repo.owner"]}/${facts["repo.repo"]}/commits/${facts["repo.commit.ref"]}
    run:
      http:
        method: GET
        service: gitea-bbe85019
        path: /repos/${facts["repo.owner"]}/${facts["repo.repo"]}/commits/${facts["repo.commit.ref"]}/status
        query:
          page: ${facts["repoGetCombinedStatusByRef.page"]}
          limit: ${facts["repoGetCombinedStatusByRef.limit"]}
        paged: 'next: { page: page }, items: result.statuses'
  - id: repoGetPullRequest
    description: Get a pull request
    domain: gitea
    effect: read
    requires:
      - repo.owner
      - repo.repo
      - repo.pull.index
    provides:
      - repoGetPullRequest.result
    resource: gitea/repos/${facts["repo.owner"]}/${facts["repo.repo"]}/pulls/${facts["repo.pull.index"]}
    run:
      http:
        method: GET
        service: gitea-bbe85019
        path: /repos/${facts["repo.owner"]}/${facts["repo.repo"]}/pulls/${facts["repo.pull.index"]}
  - id: repoMergePullRequest
    description: Merge a pull request
    domain: gitea
    effect: write
    requires:
      - repo.owner
      - repo.repo
      - repo.pull.index
      - repoMergePullRequest.Do
    optional:
      - repoMergePullRequest.MergeCommitID
      - repoMergePullRequest.MergeMessageField
      - repoMergePullRequest.MergeTitleField
      - repoMergePullRequest.delete_branch_after_merge
      - repoMergePullRequest.force_merge
      - repoMergePullRequest.head_commit_id
      - repoMergePullRequest.merge_when_checks_succeed
    provides:
      - repoMergePullRequest.result
    resource: gitea/repos/${facts["repo.owner"]}/${facts["repo.repo"]}/pulls/${facts["repo.pull.index"]}
    summary: POST /repos/${facts["repo.owner"]}/${facts["repo.repo"]}/pulls/${facts["repo.pull.index"]}/merge
    run:
      http:
        method: POST
        service: gitea-bbe85019
        path: /repos/${facts["repo.owner"]}/${facts["repo.repo"]}/pulls/${facts["repo.pull.index"]}/merge
        body:
          Do: ${facts["repoMergePullRequest.Do"]}
          MergeCommitID: ${facts["repoMergePullRequest.MergeCommitID"]}
          MergeMessageField: ${facts["repoMergePullRequest.MergeMessageField"]}
          MergeTitleField: ${facts["repoMergePullRequest.MergeTitleField"]}
          delete_branch_after_merge: ${facts["repoMergePullRequest.delete_branch_after_merge"]}
          force_merge: ${facts["repoMergePullRequest.force_merge"]}
          head_commit_id: ${facts["repoMergePullRequest.head_commit_id"]}
          merge_when_checks_succeed: ${facts["repoMergePullRequest.merge_when_checks_succeed"]}

facts:
  - {id: org.org_74e74464, aka: orgs.org, literal: true, schema: {type: string, description: name of the organization to get}}
  - {id: orgListRepos.page, literal: true, schema: {type: integer, description: page number of results to return (1-based)}}
  - {id: orgListRepos.limit, literal: true, schema: {type: integer, description: page size of results}}
  - {id: repo.owner, literal: true, schema: {type: string, description: owner of the repo}}
  - {id: repo.repo, literal: true, schema: {type: string, description: name of the repo}}
  - {id: repoEdit.allow_fast_forward_only_merge, literal: true, schema: {type: boolean, description: 'either `true` to allow fast-forward-only merging pull requests, or `false` to prevent fast-forward-only merging.'}}
  - {id: repoEdit.allow_manual_merge, literal: true, schema: {type: boolean, description: 'either `true` to allow mark pr as merged manually, or `false` to prevent it.'}}
  - {id: repoEdit.allow_merge_commits, literal: true, schema: {type: boolean, description: 'either `true` to allow merging pull requests with a merge commit, or `false` to prevent merging pull requests with merge commits.'}}
  - {id: repoEdit.allow_rebase, literal: true, schema: {type: boolean, description: 'either `true` to allow rebase-merging pull requests, or `false` to prevent rebase-merging.'}}
  - {id: repoEdit.allow_rebase_explicit, literal: true, schema: {type: boolean, description: 'either `true` to allow rebase with explicit merge commits (--no-ff), or `false` to prevent rebase with explicit merge commits.'}}
  - {id: repoEdit.allow_rebase_update, literal: true, schema: {type: boolean, description: 'either `true` to allow updating pull request branch by rebase, or `false` to prevent it.'}}
  - {id: repoEdit.allow_squash_merge, literal: true, schema: {type: boolean, description: 'either `true` to allow squash-merging pull requests, or `false` to prevent squash-merging.'}}
  - {id: repoEdit.archived, literal: true, schema: {type: boolean, description: set to `true` to archive this repository.}}
  - {id: repoEdit.autodetect_manual_merge, literal: true, schema: {type: boolean, description: 'either `true` to enable AutodetectManualMerge, or `false` to prevent it. Note: In some special cases, misjudgments can occur.'}}
  - {id: repoEdit.default_allow_maintainer_edit, literal: true, schema: {type: boolean, description: set to `true` to allow edits from maintainers by default}}
  - {id: repoEdit.default_branch, literal: true, schema: {type: string, description: sets the default branch for this repository.}}
  - {id: repoEdit.default_delete_branch_after_merge, literal: true, schema: {type: boolean, description: set to `true` to delete pr branch after merge by default}}
  - {id: repoEdit.default_merge_style, literal: true, schema: {type: string, description: 'set to a merge style to be used by this repository: "merge", "rebase", "rebase-merge", "squash", or "fast-forward-only".'}}
  - {id: repoEdit.description, literal: true, schema: {type: string, description: a short description of the repository.}}
  - {id: repoEdit.enable_prune, literal: true, schema: {type: boolean, description: enable prune - remove obsolete remote-tracking references when mirroring}}
  - {id: repoEdit.external_tracker, literal: true, schema: {type: object, properties: {external_tracker_format: {type: string}, external_tracker_regexp_pattern: {type: string}, external_tracker_style: {type: string}, external_tracker_url: {type: string}}, description: ExternalTracker represents settings for external tracker}}
  - {id: repoEdit.external_wiki, literal: true, schema: {type: object, properties: {external_wiki_url: {type: string}}, description: ExternalWiki represents setting for external wiki}}
  - {id: repoEdit.has_actions, literal: true, schema: {type: boolean, description: 'either `true` to enable actions unit, or `false` to disable them.'}}
  - {id: repoEdit.has_code, literal: true, schema: {type: boolean, description: either `true` to enable code for this repository or `false` to disable it.}}
  - {id: repoEdit.has_issues, literal: true, schema: {type: boolean, description: either `true` to enable issues for this repository or `false` to disable them.}}
  - {id: repoEdit.has_packages, literal: true, schema: {type: boolean, description: 'either `true` to enable packages unit, or `false` to disable them.'}}
  - {id: repoEdit.has_projects, literal: true, schema: {type: boolean, description: 'either `true` to enable project unit, or `false` to disable them.'}}
  - {id: repoEdit.has_pull_requests, literal: true, schema: {type: boolean, description: 'either `true` to allow pull requests, or `false` to prevent pull request.'}}
  - {id: repoEdit.has_releases, literal: true, schema: {type: boolean, description: 'either `true` to enable releases unit, or `false` to disable them.'}}
  - {id: repoEdit.has_wiki, literal: true, schema: {type: boolean, description: either `true` to enable the wiki for this repository or `false` to disable it.}}
  - {id: repoEdit.ignore_whitespace_conflicts, literal: true, schema: {type: boolean, description: 'either `true` to ignore whitespace for conflicts, or `false` to not ignore whitespace.'}}
  - {id: repoEdit.internal_tracker, literal: true, schema: {type: object, properties: {allow_only_contributors_to_track_time: {type: boolean}, enable_issue_dependencies: {type: boolean}, enable_time_tracker: {type: boolean}}, description: InternalTracker represents settings for internal tracker}}
  - {id: repoEdit.mirror_interval, literal: true, schema: {type: string, description: set to a string like `8h30m0s` to set the mirror interval time}}
  - {id: repoEdit.name, literal: true, schema: {type: string, uniqueItems: true, description: name of the repository}}
  - {id: repoEdit.private, literal: true, schema: {type: boolean, description: 'either `true` to make the repository private or `false` to make it public. Note: you will get a 422 error if the organization restricts changing repository visibility to organization owners and a non-owner tries to change the value of private.'}}
  - {id: repoEdit.projects_mode, literal: true, schema: {type: string, description: '`repo` to only allow repo-level projects, `owner` to only allow owner projects, `all` to allow both.'}}
  - {id: repoEdit.template, literal: true, schema: {type: boolean, description: either `true` to make this repository a template or `false` to make it a normal repository}}
  - {id: repoEdit.website, literal: true, schema: {type: string, description: a URL with more information about the repository.}}
  - {id: repo.commit.ref, literal: true, schema: {type: string, description: name of branch/tag/commit}}
  - {id: repoGetCombinedStatusByRef.page, literal: true, schema: {type: integer, description: page number of results to return (1-based)}}
  - {id: repoGetCombinedStatusByRef.limit, literal: true, schema: {type: integer, description: page size of results}}
  - {id: repo.pull.index, literal: true, schema: {type: integer, format: int64, description: index of the pull request to get}}
  - {id: repoMergePullRequest.Do, literal: true, schema: {type: string, enum: [merge, rebase, rebase-merge, squash, fast-forward-only, manually-merged]}}
  - {id: repoMergePullRequest.MergeCommitID, literal: true, schema: {type: string}}
  - {id: repoMergePullRequest.MergeMessageField, literal: true, schema: {type: string}}
  - {id: repoMergePullRequest.MergeTitleField, literal: true, schema: {type: string}}
  - {id: repoMergePullRequest.delete_branch_after_merge, literal: true, schema: {type: boolean}}
  - {id: repoMergePullRequest.force_merge, literal: true, schema: {type: boolean}}
  - {id: repoMergePullRequest.head_commit_id, literal: true, schema: {type: string}}
  - {id: repoMergePullRequest.merge_when_checks_succeed, literal: true, schema: {type: boolean}}
  - {id: orgListRepos.result, schema: {x-documented: {type: array, items: {type: object, properties: {allow_fast_forward_only_merge: {type: boolean}, allow_manual_merge: {type: boolean}, allow_merge_commits: {type: boolean}, allow_rebase: {type: boolean}, allow_rebase_explicit: {type: boolean}, allow_rebase_update: {type: boolean}, allow_squash_merge: {type: boolean}, archived: {type: boolean}, archived_at: {type: string}, autodetect_manual_merge: {type: boolean}, avatar_url: {type: string}, clone_url: {type: string}, created_at: {type: string}, default_allow_maintainer_edit: {type: boolean}, default_branch: {type: string}, default_delete_branch_after_merge: {type: boolean}, default_merge_style: {type: string}, description: {type: string}, empty: {type: boolean}, external_tracker: {type: object}, external_wiki: {type: object}, fork: {type: boolean}, forks_count: {type: integer}, full_name: {type: string}, has_actions: {type: boolean}, has_code: {type: boolean}, has_issues: {type: boolean}, has_packages: {type: boolean}, has_projects: {type: boolean}, has_pull_requests: {type: boolean}, has_releases: {type: boolean}, has_wiki: {type: boolean}, html_url: {type: string}, id: {type: integer}, ignore_whitespace_conflicts: {type: boolean}, internal: {type: boolean}, internal_tracker: {type: object}, language: {type: string}, languages_url: {type: string}, licenses: {type: array}, link: {type: string}, mirror: {type: boolean}, mirror_interval: {type: string}, mirror_updated: {type: string}, name: {type: string}, object_format_name: {type: string}, open_issues_count: {type: integer}, open_pr_counter: {type: integer}, original_url: {type: string}, owner: {type: object}, parent: {type: object}, permissions: {type: object}, private: {type: boolean}, projects_mode: {type: string}, release_counter: {type: integer}, repo_transfer: {type: object}, size: {type: integer}, ssh_url: {type: string}, stars_count: {type: integer}, template: {type: boolean}, topics: {type: array}, updated_at: {type: string}, url: {type: string}, watchers_count: {type: integer}, website: {type: string}}}}}}
  - {id: repoGet.result, schema: {x-documented: {type: object, properties: {allow_fast_forward_only_merge: {type: boolean}, allow_manual_merge: {type: boolean}, allow_merge_commits: {type: boolean}, allow_rebase: {type: boolean}, allow_rebase_explicit: {type: boolean}, allow_rebase_update: {type: boolean}, allow_squash_merge: {type: boolean}, archived: {type: boolean}, archived_at: {type: string}, autodetect_manual_merge: {type: boolean}, avatar_url: {type: string}, clone_url: {type: string}, created_at: {type: string}, default_allow_maintainer_edit: {type: boolean}, default_branch: {type: string}, default_delete_branch_after_merge: {type: boolean}, default_merge_style: {type: string}, description: {type: string}, empty: {type: boolean}, external_tracker: {type: object, properties: {external_tracker_format: {type: string}, external_tracker_regexp_pattern: {type: string}, external_tracker_style: {type: string}, external_tracker_url: {type: string}}}, external_wiki: {type: object, properties: {external_wiki_url: {type: string}}}, fork: {type: boolean}, forks_count: {type: integer}, full_name: {type: string}, has_actions: {type: boolean}, has_code: {type: boolean}, has_issues: {type: boolean}, has_packages: {type: boolean}, has_projects: {type: boolean}, has_pull_requests: {type: boolean}, has_releases: {type: boolean}, has_wiki: {type: boolean}, html_url: {type: string}, id: {type: integer}, ignore_whitespace_conflicts: {type: boolean}, internal: {type: boolean}, internal_tracker: {type: object, properties: {allow_only_contributors_to_track_time: {type: boolean}, enable_issue_dependencies: {type: boolean}, enable_time_tracker: {type: boolean}}}, language: {type: string}, languages_url: {type: string}, licenses: {type: array, items: {type: string}}, link: {type: string}, mirror: {type: boolean}, mirror_interval: {type: string}, mirror_updated: {type: string}, name: {type: string}, object_format_name: {type: string}, open_issues_count: {type: integer}, open_pr_counter: {type: integer}, original_url: {type: string}, owner: {type: object, properties: {active: {type: boolean}, avatar_url: {type: string}, created: {type: string}, description: {type: string}, email: {type: string}, followers_count: {type: integer}, following_count: {type: integer}, full_name: {type: string}, html_url: {type: string}, id: {type: integer}, is_admin: {type: boolean}, language: {type: string}, last_login: {type: string}, location: {type: string}, login: {type: string}, login_name: {type: string}, prohibit_login: {type: boolean}, restricted: {type: boolean}, source_id: {type: integer}, starred_repos_count: {type: integer}, visibility: {type: string}, website: {type: string}}}, parent: {type: object, properties: {allow_fast_forward_only_merge: {type: boolean}, allow_manual_merge: {type: boolean}, allow_merge_commits: {type: boolean}, allow_rebase: {type: boolean}, allow_rebase_explicit: {type: boolean}, allow_rebase_update: {type: boolean}, allow_squash_merge: {type: boolean}, archived: {type: boolean}, archived_at: {type: string}, autodetect_manual_merge: {type: boolean}, avatar_url: {type: string}, clone_url: {type: string}, created_at: {type: string}, default_allow_maintainer_edit: {type: boolean}, default_branch: {type: string}, default_delete_branch_after_merge: {type: boolean}, default_merge_style: {type: string}, description: {type: string}, empty: {type: boolean}, external_tracker: {type: object}, external_wiki: {type: object}, fork: {type: boolean}, forks_count: {type: integer}, full_name: {type: string}, has_actions: {type: boolean}, has_code: {type: boolean}, has_issues: {type: boolean}, has_packages: {type: boolean}, has_projects: {type: boolean}, has_pull_requests: {type: boolean}, has_releases: {type: boolean}, has_wiki: {type: boolean}, html_url: {type: string}, id: {type: integer}, ignore_whitespace_conflicts: {type: boolean}, internal: {type: boolean}, internal_tracker: {type: object}, language: {type: string}, languages_url: {type: string}, licenses: {type: array}, link: {type: string}, mirror: {type: boolean}, mirror_interval: {type: string}, mirror_updated: {type: string}, name: {type: string}, object_format_name: {type: string}, open_issues_count: {type: integer}, open_pr_counter: {type: integer}, original_url: {type: string}, owner: {type: object}, parent: {type: object}, permissions: {type: object}, private: {type: boolean}, projects_mode: {type: string}, release_counter: {type: integer}, repo_transfer: {type: object}, size: {type: integer}, ssh_url: {type: string}, stars_count: {type: integer}, template: {type: boolean}, topics: {type: array}, updated_at: {type: string}, url: {type: string}, watchers_count: {type: integer}, website: {type: string}}}, permissions: {type: object, properties: {admin: {type: boolean}, pull: {type: boolean}, push: {type: boolean}}}, private: {type: boolean}, projects_mode: {type: string}, release_counter: {type: integer}, repo_transfer: {type: object, properties: {doer: {type: object}, recipient: {type: object}, teams: {type: array}}}, size: {type: integer}, ssh_url: {type: string}, stars_count: {type: integer}, template: {type: boolean}, topics: {type: array, items: {type: string}}, updated_at: {type: string}, url: {type: string}, watchers_count: {type: integer}, website: {type: string}}}}}
  - {id: repoEdit.result, schema: {x-documented: {type: object, properties: {allow_fast_forward_only_merge: {type: boolean}, allow_manual_merge: {type: boolean}, allow_merge_commits: {type: boolean}, allow_rebase: {type: boolean}, allow_rebase_explicit: {type: boolean}, allow_rebase_update: {type: boolean}, allow_squash_merge: {type: boolean}, archived: {type: boolean}, archived_at: {type: string}, autodetect_manual_merge: {type: boolean}, avatar_url: {type: string}, clone_url: {type: string}, created_at: {type: string}, default_allow_maintainer_edit: {type: boolean}, default_branch: {type: string}, default_delete_branch_after_merge: {type: boolean}, default_merge_style: {type: string}, description: {type: string}, empty: {type: boolean}, external_tracker: {type: object, properties: {external_tracker_format: {type: string}, external_tracker_regexp_pattern: {type: string}, external_tracker_style: {type: string}, external_tracker_url: {type: string}}}, external_wiki: {type: object, properties: {external_wiki_url: {type: string}}}, fork: {type: boolean}, forks_count: {type: integer}, full_name: {type: string}, has_actions: {type: boolean}, has_code: {type: boolean}, has_issues: {type: boolean}, has_packages: {type: boolean}, has_projects: {type: boolean}, has_pull_requests: {type: boolean}, has_releases: {type: boolean}, has_wiki: {type: boolean}, html_url: {type: string}, id: {type: integer}, ignore_whitespace_conflicts: {type: boolean}, internal: {type: boolean}, internal_tracker: {type: object, properties: {allow_only_contributors_to_track_time: {type: boolean}, enable_issue_dependencies: {type: boolean}, enable_time_tracker: {type: boolean}}}, language: {type: string}, languages_url: {type: string}, licenses: {type: array, items: {type: string}}, link: {type: string}, mirror: {type: boolean}, mirror_interval: {type: string}, mirror_updated: {type: string}, name: {type: string}, object_format_name: {type: string}, open_issues_count: {type: integer}, open_pr_counter: {type: integer}, original_url: {type: string}, owner: {type: object, properties: {active: {type: boolean}, avatar_url: {type: string}, created: {type: string}, description: {type: string}, email: {type: string}, followers_count: {type: integer}, following_count: {type: integer}, full_name: {type: string}, html_url: {type: string}, id: {type: integer}, is_admin: {type: boolean}, language: {type: string}, last_login: {type: string}, location: {type: string}, login: {type: string}, login_name: {type: string}, prohibit_login: {type: boolean}, restricted: {type: boolean}, source_id: {type: integer}, starred_repos_count: {type: integer}, visibility: {type: string}, website: {type: string}}}, parent: {type: object, properties: {allow_fast_forward_only_merge: {type: boolean}, allow_manual_merge: {type: boolean}, allow_merge_commits: {type: boolean}, allow_rebase: {type: boolean}, allow_rebase_explicit: {type: boolean}, allow_rebase_update: {type: boolean}, allow_squash_merge: {type: boolean}, archived: {type: boolean}, archived_at: {type: string}, autodetect_manual_merge: {type: boolean}, avatar_url: {type: string}, clone_url: {type: string}, created_at: {type: string}, default_allow_maintainer_edit: {type: boolean}, default_branch: {type: string}, default_delete_branch_after_merge: {type: boolean}, default_merge_style: {type: string}, description: {type: string}, empty: {type: boolean}, external_tracker: {type: object}, external_wiki: {type: object}, fork: {type: boolean}, forks_count: {type: integer}, full_name: {type: string}, has_actions: {type: boolean}, has_code: {type: boolean}, has_issues: {type: boolean}, has_packages: {type: boolean}, has_projects: {type: boolean}, has_pull_requests: {type: boolean}, has_releases: {type: boolean}, has_wiki: {type: boolean}, html_url: {type: string}, id: {type: integer}, ignore_whitespace_conflicts: {type: boolean}, internal: {type: boolean}, internal_tracker: {type: object}, language: {type: string}, languages_url: {type: string}, licenses: {type: array}, link: {type: string}, mirror: {type: boolean}, mirror_interval: {type: string}, mirror_updated: {type: string}, name: {type: string}, object_format_name: {type: string}, open_issues_count: {type: integer}, open_pr_counter: {type: integer}, original_url: {type: string}, owner: {type: object}, parent: {type: object}, permissions: {type: object}, private: {type: boolean}, projects_mode: {type: string}, release_counter: {type: integer}, repo_transfer: {type: object}, size: {type: integer}, ssh_url: {type: string}, stars_count: {type: integer}, template: {type: boolean}, topics: {type: array}, updated_at: {type: string}, url: {type: string}, watchers_count: {type: integer}, website: {type: string}}}, permissions: {type: object, properties: {admin: {type: boolean}, pull: {type: boolean}, push: {type: boolean}}}, private: {type: boolean}, projects_mode: {type: string}, release_counter: {type: integer}, repo_transfer: {type: object, properties: {doer: {type: object}, recipient: {type: object}, teams: {type: array}}}, size: {type: integer}, ssh_url: {type: string}, stars_count: {type: integer}, template: {type: boolean}, topics: {type: array, items: {type: string}}, updated_at: {type: string}, url: {type: string}, watchers_count: {type: integer}, website: {type: string}}}}}
  - {id: repoGetCombinedStatusByRef.result, schema: {x-documented: {type: object, properties: {commit_url: {type: string}, repository: {type: object, properties: {allow_fast_forward_only_merge: {type: boolean}, allow_manual_merge: {type: boolean}, allow_merge_commits: {type: boolean}, allow_rebase: {type: boolean}, allow_rebase_explicit: {type: boolean}, allow_rebase_update: {type: boolean}, allow_squash_merge: {type: boolean}, archived: {type: boolean}, archived_at: {type: string}, autodetect_manual_merge: {type: boolean}, avatar_url: {type: string}, clone_url: {type: string}, created_at: {type: string}, default_allow_maintainer_edit: {type: boolean}, default_branch: {type: string}, default_delete_branch_after_merge: {type: boolean}, default_merge_style: {type: string}, description: {type: string}, empty: {type: boolean}, external_tracker: {type: object}, external_wiki: {type: object}, fork: {type: boolean}, forks_count: {type: integer}, full_name: {type: string}, has_actions: {type: boolean}, has_code: {type: boolean}, has_issues: {type: boolean}, has_packages: {type: boolean}, has_projects: {type: boolean}, has_pull_requests: {type: boolean}, has_releases: {type: boolean}, has_wiki: {type: boolean}, html_url: {type: string}, id: {type: integer}, ignore_whitespace_conflicts: {type: boolean}, internal: {type: boolean}, internal_tracker: {type: object}, language: {type: string}, languages_url: {type: string}, licenses: {type: array}, link: {type: string}, mirror: {type: boolean}, mirror_interval: {type: string}, mirror_updated: {type: string}, name: {type: string}, object_format_name: {type: string}, open_issues_count: {type: integer}, open_pr_counter: {type: integer}, original_url: {type: string}, owner: {type: object}, parent: {type: object}, permissions: {type: object}, private: {type: boolean}, projects_mode: {type: string}, release_counter: {type: integer}, repo_transfer: {type: object}, size: {type: integer}, ssh_url: {type: string}, stars_count: {type: integer}, template: {type: boolean}, topics: {type: array}, updated_at: {type: string}, url: {type: string}, watchers_count: {type: integer}, website: {type: string}}}, sha: {type: string}, state: {type: string}, statuses: {type: array, items: {type: object}}, total_count: {type: integer}, url: {type: string}}}}}
  - {id: repoGetPullRequest.result, schema: {x-documented: {type: object, properties: {additions: {type: integer}, allow_maintainer_edit: {type: boolean}, assignee: {type: object, properties: {active: {type: boolean}, avatar_url: {type: string}, created: {type: string}, description: {type: string}, email: {type: string}, followers_count: {type: integer}, following_count: {type: integer}, full_name: {type: string}, html_url: {type: string}, id: {type: integer}, is_admin: {type: boolean}, language: {type: string}, last_login: {type: string}, location: {type: string}, login: {type: string}, login_name: {type: string}, prohibit_login: {type: boolean}, restricted: {type: boolean}, source_id: {type: integer}, starred_repos_count: {type: integer}, visibility: {type: string}, website: {type: string}}}, assignees: {type: array, items: {type: object}}, base: {type: object, properties: {label: {type: string}, ref: {type: string}, repo: {type: object}, repo_id: {type: integer}, sha: {type: string}}}, body: {type: string}, changed_files: {type: integer}, closed_at: {type: string}, comments: {type: integer}, created_at: {type: string}, deletions: {type: integer}, diff_url: {type: string}, draft: {type: boolean}, due_date: {type: string}, head: {type: object, properties: {label: {type: string}, ref: {type: string}, repo: {type: object}, repo_id: {type: integer}, sha: {type: string}}}, html_url: {type: string}, id: {type: integer}, is_locked: {type: boolean}, labels: {type: array, items: {type: object}}, merge_base: {type: string}, merge_commit_sha: {type: string}, mergeable: {type: boolean}, merged: {type: boolean}, merged_at: {type: string}, merged_by: {type: object, properties: {active: {type: boolean}, avatar_url: {type: string}, created: {type: string}, description: {type: string}, email: {type: string}, followers_count: {type: integer}, following_count: {type: integer}, full_name: {type: string}, html_url: {type: string}, id: {type: integer}, is_admin: {type: boolean}, language: {type: string}, last_login: {type: string}, location: {type: string}, login: {type: string}, login_name: {type: string}, prohibit_login: {type: boolean}, restricted: {type: boolean}, source_id: {type: integer}, starred_repos_count: {type: integer}, visibility: {type: string}, website: {type: string}}}, milestone: {type: object, properties: {closed_at: {type: string}, closed_issues: {type: integer}, created_at: {type: string}, description: {type: string}, due_on: {type: string}, id: {type: integer}, open_issues: {type: integer}, state: {type: string}, title: {type: string}, updated_at: {type: string}}}, number: {type: integer}, patch_url: {type: string}, pin_order: {type: integer}, requested_reviewers: {type: array, items: {type: object}}, requested_reviewers_teams: {type: array, items: {type: object}}, review_comments: {type: integer}, state: {type: string}, title: {type: string}, updated_at: {type: string}, url: {type: string}, user: {type: object, properties: {active: {type: boolean}, avatar_url: {type: string}, created: {type: string}, description: {type: string}, email: {type: string}, followers_count: {type: integer}, following_count: {type: integer}, full_name: {type: string}, html_url: {type: string}, id: {type: integer}, is_admin: {type: boolean}, language: {type: string}, last_login: {type: string}, location: {type: string}, login: {type: string}, login_name: {type: string}, prohibit_login: {type: boolean}, restricted: {type: boolean}, source_id: {type: integer}, starred_repos_count: {type: integer}, visibility: {type: string}, website: {type: string}}}}}}}
  - {id: repoMergePullRequest.result}
