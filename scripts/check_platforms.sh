#!/bin/sh
# Resolves the dependencies for each platform that docs/install.md names, from wheels alone. Nothing is installed.
# `formats` is resolved with its one source package, meshoptimizer, left out.
set -eu
cd "$(dirname "$0")/.."
uv=${UV:-.venv/bin/uv}
index=$(.venv/bin/pip config get global.index-url 2>/dev/null || echo "${PIP_INDEX_URL:-}") # uv does not read pip's settings
[ -z "$index" ] || export UV_DEFAULT_INDEX="${UV_DEFAULT_INDEX:-$index}"
[ -z "${PIP_CERT:-}" ] || export SSL_CERT_FILE="${SSL_CERT_FILE:-$PIP_CERT}"
left_out=$(mktemp)
trap 'rm -f "$left_out"' EXIT
echo 'meshoptimizer; sys_platform == "none"' >"$left_out"
export MACOSX_DEPLOYMENT_TARGET=14.0
for platform in x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin x86_64-pc-windows-msvc; do
    "$uv" pip compile pyproject.toml --quiet --system-certs --python .venv/bin/python --python-platform "$platform" \
        --only-binary :all: --constraints constraints.txt --overrides "$left_out" \
        --extra clip --extra formats --extra recognise --extra smplx --extra tensorboard --extra video --extra viewer >/dev/null
    echo "$platform: resolved"
done
