# SGE, where each site has its own names for cores and memory.
store: /shared/lithology
inputs:
  - {path: /shared/wells, label: LITH}
cluster:
  kind: sge
  queue: all.q
  walltime: "02:00:00"
  workers: 8
  jobs: 4
  options:
    resource_spec: h_vmem=4G
    job_extra_directives: [-pe smp 8]
