# No shared disk. The driver and the workers each find their own AWS credentials.
store: s3://example-bucket/lithology
inputs:
  - {path: s3://example-bucket/wells, label: LITH}
cluster:
  kind: remote
  address: tls://scheduler.example:8786
  tls: {ca_file: tls/ca.pem, cert: tls/client.pem, key: tls/client.key}
storage_options:
  endpoint_url: https://s3.example # leave it out for AWS
