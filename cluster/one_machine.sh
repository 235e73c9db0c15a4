#!/usr/bin/env bash
# A scheduler, workers and a run as separate processes on this machine, over TLS on loopback.
#
#     cluster/one_machine.sh WORKERS INPUT... -o RUN [OPTIONS]
#
# `dcse run --workers N` does the same more simply. This is the pattern to adapt to a batch system.
set -euo pipefail
workers=${1:?usage: one_machine.sh WORKERS INPUT... -o RUN [OPTIONS]}
shift

private=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$private"' EXIT

# Whoever reaches a Dask port can run code as you. This key, which only you can read, keeps others out.
openssl req -x509 -newkey rsa:2048 -nodes -days 60 -subj /CN=dask \
    -keyout "$private/key.pem" -out "$private/certificate.pem" 2>/dev/null
export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True
export DASK_DISTRIBUTED__COMM__TLS__CA_FILE=$private/certificate.pem
for role in SCHEDULER WORKER CLIENT; do
    export "DASK_DISTRIBUTED__COMM__TLS__${role}__KEY=$private/key.pem"
    export "DASK_DISTRIBUTED__COMM__TLS__${role}__CERT=$private/certificate.pem"
done
# Its HTTP ports ask for no key, so they serve nothing. It imports from its scratch folder, so that is private.
export DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES='[]' DASK_DISTRIBUTED__WORKER__HTTP__ROUTES='[]'
export DASK_TEMPORARY_DIRECTORY=$private
export DASK_LOGGING__DISTRIBUTED=error

# Even with --no-dashboard, Dask opens an HTTP port on every interface unless it is given an address.
common=(--scheduler-file "$private/scheduler.json" --host 127.0.0.1 --protocol tls)
common+=(--no-dashboard --dashboard-address 127.0.0.1:0)
dask scheduler "${common[@]}" --port 0 &
dask worker "${common[@]}" --nworkers "$workers" --nthreads 1 --memory-limit 0 &

dcse run "$@" --scheduler-file "$private/scheduler.json" --workers "$workers" &
wait $!
