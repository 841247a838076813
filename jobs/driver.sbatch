#!/bin/bash
# A small job that submits the workers' jobs itself; CONFIG has `cluster: {kind: slurm}`.
# sbatch jobs/driver.sbatch CONFIG [OPTION...]
#SBATCH --job-name=lithodask
#SBATCH --output=lithodask-%j.log
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=12:00:00

exec lithodask run "$@"
