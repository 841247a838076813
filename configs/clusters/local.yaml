# One machine. Without `cluster`, it gets one worker for each core that has 2 GB of memory.
store: out
inputs:
  - {path: wells, label: LITH}
cluster:
  workers: 4
  memory: 4GB
