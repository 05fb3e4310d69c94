name: toolhone
description: Measure how well an agent picks your MCP server's tools, block regressions and suggest better descriptions.
branding:
  icon: target
  color: green

# An empty input takes the default of the flag with the same name. docs/action.md has the details.
inputs:
  scenarios:
    description: "The suite file or folder, from the repository's root. Default: scenarios."
  api-key:
    description: The key for the agent model. A provider's own variable, such as ANTHROPIC_API_KEY, works too.
  github-token:
    description: The token that comments, suggests and commits.
    default: ${{ github.token }}
  comment-key:
    description: "Tells this job's comment from those of other jobs. Default: made from the workflow, job, scenarios and model."
  no-verdict:
    description: "What a run without a verdict does to the check: fail (the default) or pass."
  model:
    description: The agent model, as provider:id. Separate several with commas or line breaks.
  rewriter:
    description: The model that rewrites descriptions.
  rewriter-base-url:
    description: The address of an OpenAI-compatible API for the rewriter.
  rewriter-command:
    description: A command that acts as the rewriter.
  base-url:
    description: The address of an OpenAI-compatible API for the agent model.
  temperature:
    description: The sampling temperature, sent only when given.
  max-tokens:
    description: The most tokens in one answer of the agent.
  extra:
    description: A JSON object of further fields for each request to the agent model.
  runs:
    description: Trials for each scenario and side.
  rounds:
    description: Rounds of rewriting. 0 asks no rewriter.
  candidates:
    description: Rewrites to try in each round.
  practice:
    description: Rewordings of the scenarios to ask the rewriter for. Those that the agent fails join the search.
  confirm-runs:
    description: Fresh trials for each scenario that confirm a suggestion.
  seed:
    description: Overrides files to try as candidates, one on each line.
  overrides:
    description: An overrides file to measure the server with.
  setup:
    description: A command to run before each trial.
  only:
    description: Run only these scenarios.
  budget:
    description: The most that the run may spend, in US dollars.
  token-budget:
    description: The most tokens that a model without a known price may use.
  price-in:
    description: US dollars for a million input tokens.
  price-out:
    description: US dollars for a million output tokens.
  max-iterations:
    description: The most model turns in one trial.
  jobs:
    description: Trials to run at once.
  cache-dir:
    description: The folder for model turns, which the action restores and saves.
    default: ${{ runner.temp }}/toolhone-cache
  no-cache:
    description: Set to true to ask the model for every turn.
  out:
    description: "The folder for the run's files, all of which becomes the artifact. Default: a new temporary folder."
  tolerance:
    description: The drop in strict success that does not block.
  floor:
    description: The strict success below which the check fails.
  report-only:
    description: Set to true to report without ever failing the check.
  dry-run:
    description: Set to true to estimate calls and cost without asking a model.

outputs:
  verdict:
    description: pass, regression or inconclusive.
    value: ${{ steps.run.outputs.verdict }}
  strict-success:
    description: Head's strict success from 0 to 1, the mean over suites and models. Empty without a verdict.
    value: ${{ steps.run.outputs.strict-success }}
  base-strict-success:
    description: The same for base. Empty with nothing to compare.
    value: ${{ steps.run.outputs.base-strict-success }}
  cost:
    description: What the run spent, in US dollars.
    value: ${{ steps.run.outputs.cost }}
  live-turns:
    description: How many model turns did not come from the cache.
    value: ${{ steps.run.outputs.live-turns }}
  suggestions:
    description: How many descriptions the patch changes.
    value: ${{ steps.run.outputs.suggestions }}
  out:
    description: The folder that holds the run's files.
    value: ${{ steps.run.outputs.out }}
  json:
    description: The path of run.json.
    value: ${{ steps.run.outputs.json }}
  html:
    description: The path of report.html.
    value: ${{ steps.run.outputs.html }}
  junit:
    description: The path of junit.xml.
    value: ${{ steps.run.outputs.junit }}
  badge:
    description: The path of badge.json.
    value: ${{ steps.run.outputs.badge }}
  patch:
    description: The path of suggested.patch, if there is one.
    value: ${{ steps.run.outputs.patch }}
  comment-url:
    description: The comment's address, if it was posted.
    value: ${{ steps.run.outputs.comment-url }}
  commit:
    description: The commit that the apply job made.
    value: ${{ steps.run.outputs.commit }}

# Inputs reach the scripts through the environment only, never as part of a command.
runs:
  using: composite
  steps:
    - name: Name the caches
      id: names
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/internal/action/scripts/names.sh"
      env:
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_CACHE_DIR: ${{ inputs.cache-dir }}
        INPUT_NO_CACHE: ${{ inputs.no-cache }}
        TOOLHONE_JOB_INDEX: ${{ strategy.job-index }}

    # The job that may write to the repository takes no program from a cache.
    - name: Restore toolhone
      if: github.event_name != 'issue_comment'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.names.outputs.bin-dir }}
        key: ${{ steps.names.outputs.bin-key }}

    - name: Install toolhone
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/internal/action/scripts/install.sh"
      env:
        TOOLHONE_BIN_DIR: ${{ steps.names.outputs.bin-dir }}
        TOOLHONE_REPOSITORY: ${{ github.action_repository }}
        TOOLHONE_REF: ${{ github.action_ref }}

    # Saved now, before any of the pull request's code has run in this action.
    - name: Save toolhone
      if: steps.install.outputs.from == 'source' && github.event_name != 'issue_comment'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.names.outputs.bin-dir }}
        key: ${{ steps.names.outputs.bin-key }}

    - name: Restore model turns
      if: steps.names.outputs.turns-key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.cache-dir }}
        key: ${{ steps.names.outputs.turns-key }}
        restore-keys: ${{ steps.names.outputs.turns-prefix }}

    - name: Run toolhone
      id: run
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/internal/action/scripts/run.sh"
      env:
        TOOLHONE_BIN: ${{ steps.install.outputs.bin }}
        TOOLHONE_JOB_INDEX: ${{ strategy.job-index }}
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_NO_VERDICT: ${{ inputs.no-verdict }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_REWRITER: ${{ inputs.rewriter }}
        INPUT_REWRITER_BASE_URL: ${{ inputs.rewriter-base-url }}
        INPUT_REWRITER_COMMAND: ${{ inputs.rewriter-command }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_TEMPERATURE: ${{ inputs.temperature }}
        INPUT_MAX_TOKENS: ${{ inputs.max-tokens }}
        INPUT_EXTRA: ${{ inputs.extra }}
        INPUT_RUNS: ${{ inputs.runs }}
        INPUT_ROUNDS: ${{ inputs.rounds }}
        INPUT_CANDIDATES: ${{ inputs.candidates }}
        INPUT_PRACTICE: ${{ inputs.practice }}
        INPUT_CONFIRM_RUNS: ${{ inputs.confirm-runs }}
        INPUT_SEED: ${{ inputs.seed }}
        INPUT_OVERRIDES: ${{ inputs.overrides }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_TOKEN_BUDGET: ${{ inputs.token-budget }}
        INPUT_PRICE_IN: ${{ inputs.price-in }}
        INPUT_PRICE_OUT: ${{ inputs.price-out }}
        INPUT_MAX_ITERATIONS: ${{ inputs.max-iterations }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_CACHE_DIR: ${{ inputs.cache-dir }}
        INPUT_NO_CACHE: ${{ inputs.no-cache }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_TOLERANCE: ${{ inputs.tolerance }}
        INPUT_FLOOR: ${{ inputs.floor }}
        INPUT_REPORT_ONLY: ${{ inputs.report-only }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}

    # Also after a failure or a cancellation: those turns were paid for.
    - name: Save model turns
      if: always() && steps.names.outputs.turns-key != '' && steps.run.outcome != 'skipped'
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.cache-dir }}
        key: ${{ steps.names.outputs.turns-key }}

    - name: Keep the report
      if: always() && steps.run.outputs.json != ''
      continue-on-error: true # GitHub Enterprise Server may not take it
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.names.outputs.artifact }}
        path: ${{ steps.run.outputs.out }}
        overwrite: true
