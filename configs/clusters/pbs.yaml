# PBS, with 4 jobs throughout.
store: /shared/lithology
inputs:
  - {path: /shared/wells, label: LITH}
cluster:
  kind: pbs
  queue: workq
  walltime: "02:00:00"
  workers: 8
  jobs: 4
  prologue: [module load python]
