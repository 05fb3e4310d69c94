# Model-written scenarios for the official git server. Needs uv and git.
suite: git
server:
  command: uvx
  args: [mcp-server-git@2026.10.19, --repository, "{{sandbox}}"]
  env:
    GIT_AUTHOR_DATE: "2026-01-02T12:00:00"
    GIT_COMMITTER_DATE: "2026-01-02T12:00:00"
  reuse: true
max_iterations: 3
scenarios:
  - id: status
    prompt: What is the state of the repository at {{sandbox}}?
    expected_tool: git_status
    expected_args: {repo_path: "{{sandbox}}"}

  - id: unstaged-changes
    prompt: In the repository at {{sandbox}}, show the edits that I have not staged yet.
    expected_tool: git_diff_unstaged
    expected_args: {repo_path: "{{sandbox}}"}

  - id: history
    prompt: List the recent commits of the repository at {{sandbox}}.
    expected_tool: git_log
    expected_args: {repo_path: "{{sandbox}}"}

  - id: stage-file
    prompt: Stage faq.md in the repository at {{sandbox}}.
    expected_tool: git_add
    expected_args: {repo_path: "{{sandbox}}", files: [{$regex: 'faq\.md$'}]}

  - id: commit
    prompt: Commit what is staged in the repository at {{sandbox}} with the message "Go green".
    expected_tool: git_commit
    expected_args: {repo_path: "{{sandbox}}", message: Go green}

  - id: switch-branch
    prompt: Move the repository at {{sandbox}} over to the branch redesign.
    expected_tool: git_checkout
    expected_args: {repo_path: "{{sandbox}}", branch_name: redesign}
    allow_error: true # git refuses, since there are local edits

  - id: list-branches
    prompt: Which local branches does the repository at {{sandbox}} have?
    expected_tool: git_branch
    expected_args: {repo_path: "{{sandbox}}"}

  - id: review-staged
    prompt: Let me review the changes that I have already added in the repository at {{sandbox}}.
    expected_tool: git_diff_staged
    expected_args: {repo_path: "{{sandbox}}"}

  - id: feature-branch
    prompt: I need a branch called search-box in the repository at {{sandbox}}.
    expected_tool: git_create_branch
    expected_args: {repo_path: "{{sandbox}}", branch_name: search-box}

  - id: undo-add
    prompt: I added files by mistake in the repository at {{sandbox}}. Undo that, but keep my edits.
    expected_tool: git_reset
    expected_args: {repo_path: "{{sandbox}}"}

  - id: staged-changes
    prompt: Which edits are lined up for my next commit in the repository at {{sandbox}}? Show the diff.
    expected_tool: git_diff_staged
    expected_args: {repo_path: "{{sandbox}}"}
    holdout: true

  - id: stage-another
    prompt: Get intro.md ready for the next commit in the repository at {{sandbox}}.
    expected_tool: git_add
    expected_args: {repo_path: "{{sandbox}}", files: [{$regex: 'intro\.md$'}]}
    holdout: true

  - id: new-branch
    prompt: Start a branch named spelling in the repository at {{sandbox}}.
    expected_tool: git_create_branch
    expected_args: {repo_path: "{{sandbox}}", branch_name: spelling}
    holdout: true

  - id: unstage
    prompt: Take everything out of the staging area of the repository at {{sandbox}}.
    expected_tool: git_reset
    expected_args: {repo_path: "{{sandbox}}"}
    holdout: true

  - id: who-did-what
    prompt: What has been done lately in the repository at {{sandbox}}, and by whom?
    expected_tool: git_log
    expected_args: {repo_path: "{{sandbox}}"}
    holdout: true

  - id: untracked-files
    prompt: Are there any untracked files in the repository at {{sandbox}}?
    expected_tool: git_status
    expected_args: {repo_path: "{{sandbox}}"}
    holdout: true

  - id: name-branches
    prompt: Name the local branches of the repository at {{sandbox}}.
    expected_tool: git_branch
    expected_args: {repo_path: "{{sandbox}}"}
    holdout: true

  - id: work-on-branch
    prompt: I want to work on the existing branch redesign in the repository at {{sandbox}}.
    expected_tool: git_checkout
    expected_args: {repo_path: "{{sandbox}}", branch_name: redesign}
    allow_error: true
    holdout: true
