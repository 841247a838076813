# LSF, whose time limits are in hours and minutes.
store: /shared/lithology
inputs:
  - {path: /shared/wells, label: LITH}
cluster:
  kind: lsf
  queue: normal
  walltime: "02:00"
  workers: 8
  jobs: 4
  options: {use_stdin: true, lsf_units: mb}
