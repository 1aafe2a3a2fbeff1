version: 1
name: Small jobs fill the gap
description: >-
  A weather model needs all eight nodes at once, and must wait two hours for the four that are
  busy. With backfill it is promised that start, and short jobs use the idle nodes as long as
  they will end in time. The model starts at two hours.

  Set blocked to wait, and compare: the model starts no sooner, and half of the cluster stands idle
  until then. Set it to skip: short jobs keep taking each node that comes free, and the model waits
  for over four hours.
duration: forever

allocator:
  mode: direct
  sorter: fifo
  blocked: backfill

agents:
  - name: node
    count: 8
    resources: {cpus: 32, mem: 128GB}

frameworks:
  - name: genome-assembly
    roles: [biology]
    tasks:
      - {count: 4, gang: 4, resources: {cpus: 32, mem: 64GB}, duration: 2h}

  - name: weather-model
    roles: [climate]
    tasks:
      - {count: 8, gang: 8, resources: {cpus: 32, mem: 64GB}, duration: 1h, arrival: 1s}

  - name: short-jobs
    roles: [students]
    tasks:
      - {count: 40, resources: {cpus: 32, mem: 32GB}, duration: 20m, arrival: 1m, every: 6m}
