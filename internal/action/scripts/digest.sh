# shellcheck shell=bash

# digest prints the SHA-256 of its standard input. macOS has only shasum.
digest() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c1-64
}
