# One machine. Without `cluster`, it gets one worker for each core.
store: out
inputs:
  - {path: wells, label: LITH}
cluster:
  workers: 4
  memory: 4GB
