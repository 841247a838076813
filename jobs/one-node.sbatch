#!/bin/bash
# The whole run in one Slurm job: sbatch jobs/one-node.sbatch CONFIG [OPTION...]
#SBATCH --job-name=lithodask
#SBATCH --output=lithodask-%j.log
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=04:00:00

exec lithodask run --set "cluster={kind: local, workers: $SLURM_CPUS_PER_TASK}" "$@"
