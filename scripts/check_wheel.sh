#!/usr/bin/env bash
# Installs the built wheel (or the given requirement, such as a git URL) in a new environment outside the checkout,
# asks a question, and asks and audits again with no network.
set -euo pipefail

uv="$PWD/${VENV:-.venv}/bin/uv"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp kbvqa/examples/cat.jpg "$work"
[ $# -gt 0 ] || "$uv" build --quiet --wheel --out-dir "$work"
cd "$work"
"$uv" venv --quiet --python python3 env
"$uv" pip install --quiet --python env/bin/python "${1:-$(echo "$work"/*.whl)}"

export KBVQA_HOME=$work/home KBVQA_CACHE=$work/cache
unset KBVQA_STORE
question="Which animal here can purr?"
env/bin/kbvqa ask cat.jpg "$question" --json | grep '"answer": "cat"'
export HF_HUB_OFFLINE=1
env/bin/kbvqa ask cat.jpg "$question" --model ctgr --json | grep '"answer": "cat"'
env/bin/kbvqa audit most_used --json | grep '"purr"'
