#!/bin/sh
# Builds the wheel, installs it from wheels alone in a clean environment outside the checkout, and runs the headline.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$checkout/.venv/bin/python" -m build --wheel --outdir . "$checkout" >/dev/null
"$checkout/.venv/bin/python" -m venv env
env/bin/pip install --quiet --no-compile --only-binary :all: --constraint "$checkout/constraints.txt" ./*.whl
env/bin/chois-scene run "pull the lamp near the shelf"
