# PROJECT=/srv/wells docker compose -f docker/compose.yaml up --build --exit-code-from job
# PROJECT holds lithodask.yaml, the inputs and the store. RUN_AS is its owner, as uid:gid.
name: lithodask

x-node: &node
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  user: ${RUN_AS:-1000:1000}
  volumes:
    - {type: bind, source: "${PROJECT:?set PROJECT to the folder with lithodask.yaml}", target: /work}

services:
  # No port is published: whoever reaches a scheduler can run code on its workers.
  scheduler:
    <<: *node
    command: [dask, scheduler, --port, "8786", --no-dashboard, --dashboard-address, "127.0.0.1:0"]
  worker:
    <<: *node
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard]
    depends_on: [scheduler]
    deploy: {replicas: "${WORKERS:-4}"}
  job:
    <<: *node
    command:
      - lithodask
      - run
      - lithodask.yaml
      - --set
      - "cluster={kind: remote, address: 'tcp://scheduler:8786'}"
    depends_on: [worker]
