#!/bin/sh
# Two commits, a second branch, and one staged, one unstaged and one untracked file.
# The dates are fixed so that hashes, and with them the model's turns, repeat.
set -eu
cd "$TOOLHONE_SANDBOX"
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_DATE=2026-01-01T12:00:00Z GIT_COMMITTER_DATE=2026-01-01T12:00:00Z
git init --quiet --initial-branch main
git config user.name Example
git config user.email example@example.com
echo "colour = blue" >theme.cfg
echo "Welcome" >intro.md
git add .
git commit --quiet --message "Start the site"
git branch redesign
echo "Welcome back" >intro.md
git commit --quiet --all --message "Warm up the greeting"
echo "colour = green" >theme.cfg
git add theme.cfg
echo "Welcome home" >intro.md
echo "Questions" >faq.md
