#!/usr/bin/env bash
# One Slurm allocation: a worker a task, with the scheduler and the coordinator beside them on the first node.
#
#     sbatch --ntasks 256 cluster/slurm.sbatch INTERFACE INPUT... -o RUN [OPTIONS]
#
# INTERFACE is the network that the nodes share, such as ib0; on a single node, lo. Submit from a folder
# that all nodes see, with `dcse` on PATH. If the time runs out, submit the same command again.
# The memory below suits spaCy. Give sbatch --mem-per-cpu 6G with --parser stanza, and 10G with --coreference neural.
#
#SBATCH --job-name=dcse
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=4G
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --no-kill
#SBATCH --open-mode=append
set -euo pipefail
interface=${1:?usage: sbatch slurm.sbatch INTERFACE INPUT... -o RUN [OPTIONS]}
shift

private=$(mktemp -d "$PWD/.dcse-job-XXXXXX")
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
export DASK_DISTRIBUTED__WORKER__USE_FILE_LOCKING=False  # a shared file system may have no locks
export DASK_LOGGING__DISTRIBUTED=error

common=(--scheduler-file "$private/scheduler.json" --interface "$interface" --protocol tls)
common+=(--no-dashboard --dashboard-address 127.0.0.1:0)
dask scheduler "${common[@]}" --port 0 &
# A lost worker or node must not end the others.
srun --kill-on-bad-exit=0 --wait=0 --no-kill dask worker "${common[@]}" --nthreads 1 --memory-limit 0 &

dcse run "$@" --scheduler-file "$private/scheduler.json" &
wait $!
