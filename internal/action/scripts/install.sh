#!/usr/bin/env bash
# Puts toolhone in TOOLHONE_BIN_DIR: the release binary if the action's ref is a release,
# or else a build of the action's source. It leaves PATH and the job's Go as they are.
set -euo pipefail
# shellcheck source=/dev/null
source "$GITHUB_ACTION_PATH/internal/action/scripts/digest.sh"

fail() {
  echo "::error title=toolhone::$1"
  exit 2
}

case "$RUNNER_OS" in
  Windows) os=windows exe=toolhone.exe format=zip ;;
  macOS) os=darwin exe=toolhone format=tar.gz ;;
  *) os=linux exe=toolhone format=tar.gz ;;
esac
case "$RUNNER_ARCH" in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  X86) arch=386 ;;
  *) arch=arm ;;
esac
bin="$TOOLHONE_BIN_DIR/$exe"
work=$(mktemp -d "$RUNNER_TEMP/toolhone-install.XXXXXX")
trap 'rm -rf "$work"' EXIT

get() {
  curl --fail --silent --location --retry 2 --connect-timeout 20 --max-time 300 --output "$work/$2" "$1/$2"
}

# download fails if there is no such release. One that is there but wrong stops the job.
download() {
  [[ -n "${TOOLHONE_REPOSITORY:-}" && "${TOOLHONE_REF:-}" =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || return 1
  local url="$GITHUB_SERVER_URL/$TOOLHONE_REPOSITORY/releases/download/$TOOLHONE_REF"
  local archive="toolhone_${TOOLHONE_REF#v}_${os}_$arch.$format" want
  get "$url" checksums.txt && get "$url" "$archive" || return 1
  want=$(tr -d '\r' <"$work/checksums.txt" | awk -v name="$archive" '$2 == name || $2 == "*" name { print $1 }')
  [[ "$want" == "$(digest <"$work/$archive")" ]] ||
    fail "$archive does not match the release's checksums.txt, so it was not run. Run the job again, or pin the action to a commit to build it from source."
  if [[ $format == zip ]]; then
    (cd "$work" && unzip -q "$archive" "$exe")
  else
    (cd "$work" && tar -xzf "$archive" "$exe")
  fi || fail "$exe could not be taken out of $archive. Pin the action to a commit to build it from source."
}

# find_go prints the newest Go on PATH or in the runner's tool cache.
# From 1.21 on, Go fetches the version that go.mod asks for.
find_go() {
  local go minor best="" newest=20
  for go in "$(command -v go || true)" "${RUNNER_TOOL_CACHE:-}"/go/*/*/bin/go; do
    minor=$(GOTOOLCHAIN=local "$go" version 2>/dev/null | sed -n 's/^go version go1\.\([0-9]*\).*/\1/p') || continue
    if ((${minor:-0} > newest)); then
      best=$go newest=$minor
    fi
  done
  echo "$best"
}

build() {
  # The job's own Go settings are for its server.
  unset GOROOT GOOS GOARCH GOEXPERIMENT
  export CGO_ENABLED=0 GOFLAGS=-mod=readonly GOWORK=off GOTOOLCHAIN=auto
  local go
  go=$(find_go)
  [[ -n "$go" ]] ||
    fail "There is no release binary for this ref, and no Go 1.21 or later to build one. Use the action at a release's tag, or add actions/setup-go before it."
  echo "Building toolhone from source."
  (cd "$GITHUB_ACTION_PATH" && "$go" build -buildvcs=false -o "$work/$exe" ./cmd/toolhone) ||
    fail "toolhone did not build; Go's message is above."
}

if [[ -x "$bin" ]]; then
  from=cache
elif download; then
  from=release
else
  build
  from=source
fi
if [[ $from != cache ]]; then
  mkdir -p "$TOOLHONE_BIN_DIR"
  mv "$work/$exe" "$bin"
fi
printf 'bin=%s\nfrom=%s\n' "$bin" "$from" >>"$GITHUB_OUTPUT"
