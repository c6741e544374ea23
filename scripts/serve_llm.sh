#!/bin/sh
# Serves the small model that `make llama` sets up, on 127.0.0.1. Arguments go to llama-server, as in `--port 8081`.
# conda-forge's build has no half-precision instructions, so it answers several times faster with a 32-bit cache
# and no flash attention. --n-predict stops the model when it repeats itself.
set -eu
llama="$(dirname "$0")/../build/llama"
exec "$llama/env/bin/llama-server" --model "$llama/model.gguf" --host 127.0.0.1 --offline \
    --ctx-size 8192 --parallel 1 --temp 0 --n-predict 400 --flash-attn off --cache-type-k f32 --cache-type-v f32 "$@"
