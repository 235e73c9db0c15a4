#!/usr/bin/env bash
# A scheduler, workers and a run as separate processes on this machine, all on loopback.
#
#     cluster/one_machine.sh WORKERS INPUT... -o RUN [OPTIONS]
#
# `dcse run --workers N` does the same more simply. This is the pattern to adapt to a batch system.
set -euo pipefail
workers=${1:?usage: one_machine.sh WORKERS INPUT... -o RUN [OPTIONS]}
shift

private=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$private"' EXIT
export DASK_LOGGING__DISTRIBUTED=error

# Even with --no-dashboard, Dask opens an HTTP port on every interface unless it is given an address.
common=(--scheduler-file "$private/scheduler.json" --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0)
dask scheduler "${common[@]}" --port 0 &
dask worker "${common[@]}" --nworkers "$workers" --nthreads 1 --memory-limit 0 &

dcse run "$@" --scheduler-file "$private/scheduler.json" --workers "$workers" &
wait $!
