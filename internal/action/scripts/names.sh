#!/usr/bin/env bash
# Names the two caches and the artifact. Inputs enter the names only as a digest.
set -euo pipefail
# shellcheck source=/dev/null
source "$GITHUB_ACTION_PATH/internal/action/scripts/digest.sh"

# The source names the binary, since a tag or branch can move.
version=$(
  cd "$GITHUB_ACTION_PATH"
  find go.mod go.sum cmd internal -type f ! -name '*_test.go' ! -path '*/testdata/*' -print0 |
    LC_ALL=C sort -z | xargs -0 cat | digest | cut -c1-20
)

# The same on a pull request and on a push, so that one finds the other's turns.
subject=$(printf '%s\n' "${INPUT_SCENARIOS:-}" "${INPUT_MODEL:-}" "${INPUT_COMMENT_KEY:-}" | digest | cut -c1-8)
job="$GITHUB_JOB-${TOOLHONE_JOB_INDEX:-0}"
prefix="toolhone-turns-$RUNNER_OS-$subject-"

{
  echo "bin-dir=$RUNNER_TEMP/toolhone-bin-$version"
  echo "bin-key=toolhone-bin-$RUNNER_OS-$RUNNER_ARCH-$version"
  echo "artifact=toolhone-$job-$subject"
  case "$GITHUB_EVENT_NAME,${INPUT_NO_CACHE:-},${INPUT_CACHE_DIR:+set}" in
    issue_comment,* | *,[Tt1]*,* | *,) ;;
    *)
      # A cache entry cannot be replaced, so each run saves under a new key.
      echo "turns-prefix=$prefix"
      echo "turns-key=$prefix$job-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
      ;;
  esac
} >>"$GITHUB_OUTPUT"
