#!/bin/sh
# Builds the wheel, installs it from wheels alone in a clean environment outside the checkout, and runs the headline.
# Then, as that environment has no extras, it checks that a picture can be drawn and that a video names its extra.
set -eu
unset PYTHONPATH # or the checkout's code would run in place of the wheel's
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$checkout/.venv/bin/python" -m build --wheel --outdir . "$checkout" >/dev/null
"$checkout/.venv/bin/python" -m venv env
env/bin/pip install --quiet --no-compile --only-binary :all: --constraint "$checkout/constraints.txt" ./*.whl
env/bin/chois-scene run "pull the lamp near the shelf" --out lamp
env/bin/chois-scene export lamp lamp.png
env/bin/chois-scene export lamp lamp.mp4 2>&1 | grep -F "pip install '.[video]'"
