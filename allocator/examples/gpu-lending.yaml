version: 1
name: Keep, lend or reclaim idle GPUs
description: >-
  Products is guaranteed half of the 64 GPUs, but needs them only for an hour, twice a day. Research
  always has more to train. Here the idle GPUs are lent to research and reclaimed on demand: the
  cluster is full and products never waits, but research loses the work of each job that is evicted.

  Set unused_guarantees to keep, and compare: nothing is lost, but almost half of the GPU time goes
  unused. Set it to lend: the cluster is full and nothing is lost, but some of the jobs of products
  wait for over an hour.
duration: 24h

allocator:
  mode: direct
  placement: pack
  unused_guarantees: reclaim

roles:
  products:
    guarantees: {gpus: 32}
  research:
    guarantees: {gpus: 32}

agents:
  - name: gpu
    count: 8
    resources: {cpus: 64, mem: 512GB, gpus: 8}

frameworks:
  - name: retraining
    roles: [products]
    tasks:
      - {count: 8, resources: {cpus: 16, mem: 128GB, gpus: 4}, arrival: 6h, duration: 1h}
      - {count: 8, resources: {cpus: 16, mem: 128GB, gpus: 4}, arrival: 16h, duration: 1h}

  - name: experiments
    roles: [research]
    tasks:
      - count: 110
        resources: {cpus: 16, mem: 128GB, gpus: 4}
        duration: {distribution: uniform, min: 3h, max: 7h}
