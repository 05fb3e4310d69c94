#!/usr/bin/env bash
set -euo pipefail

# In a container job another user owns the workspace, and git would refuse it.
# The job is about to run the workspace's code, so it trusts it already.
n=${GIT_CONFIG_COUNT:-0}
export "GIT_CONFIG_KEY_$n=safe.directory" "GIT_CONFIG_VALUE_$n=$GITHUB_WORKSPACE" GIT_CONFIG_COUNT=$((n + 1))

# exec, so that a cancellation reaches toolhone, which then stops its servers.
exec "$TOOLHONE_BIN" action
