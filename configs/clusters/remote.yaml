# A running Dask scheduler, whose workers see /shared at the same path.
store: /shared/lithology
inputs:
  - {path: /shared/wells, label: LITH}
cluster:
  kind: remote
  address: tls://scheduler.example:8786
  tls: {ca_file: tls/ca.pem, cert: tls/client.pem, key: tls/client.key}
