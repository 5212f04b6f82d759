#!/usr/bin/env bash
# Trains the shipped models and the runs that docs/results.md compares, then writes that page's tables.
#
#   scripts/rebuild.sh DATA RUNS [RUN...]     with RUN names, train only those. A stopped script carries on.
set -euo pipefail

data=$1 runs=$2
shift 2
export KBVQA_STORE=$runs/store

photos=(--set limit=15000 --set held_out=0.08 --set imagined=2 --set drills=3000)
for source in fvqa:fvqa okvqa:okvqa aokvqa:aokvqa gqa:gqa visual7w:visual7w vqa:vqa-v2 table:vqa-single; do
    photos+=(--data "${source%:*}:$data/${source#*:}")
done
clevr=(--data "clevr:$data/clevr" --scenes annotated --curriculum --swap-colours)
clevr+=(--set facts=false --set dropout=0 --set held_out=0.025)

train() {
    case $1 in
        qgtskb | ctgr)
            python -m reasoning.train --model "$1" --out "$runs/$1-first" --resume "${photos[@]}" --epochs 5
            options=("${photos[@]}" --init "$runs/$1-first" --set inventions=2000 --epochs 1 --prior blip)
            ;;
        flat) options=("${photos[@]}" --set inventions=2000 --epochs 6) ;;
        blind) options=("${photos[@]}" --epochs 3) ;;
        clevr-qgtskb) options=("${clevr[@]}" --epochs 20 --set sweeps=2) ;;
        clevr-ctgr) options=("${clevr[@]}" --epochs 6) ;;
        clevr-flat) options=("${clevr[@]}" --epochs 4) ;;
        clevr-blind) options=("${clevr[@]}" --epochs 2) ;;
    esac
    python -m reasoning.train --model "${1#clevr-}" --out "$runs/$1" --resume "${options[@]}"
    if [ "$1" = qgtskb ] || [ "$1" = ctgr ]; then
        cp "$runs/$1"/{config.json,weights.safetensors} "reasoning/weights/$1"
    fi
}

[ -e "$KBVQA_STORE" ] || python -m ingest.load_kb "$data/kb" "$data"/fvqa/*/all_fact_triples_release.json
for run in ${*:-qgtskb ctgr flat blind clevr-qgtskb clevr-ctgr clevr-flat clevr-blind}; do
    train "$run"
done
[ $# -gt 0 ] || python -m benchmarks.accuracy "$data" "$runs"
