# Slurm, with 1 to 8 jobs as the work calls for them.
store: /shared/lithology
inputs:
  - {path: /shared/wells, label: LITH}
cluster:
  kind: slurm
  queue: compute
  account: geoscience
  walltime: "02:00:00"
  workers: 16
  memory: 2GB
  max_jobs: 8
  interface: ib0
