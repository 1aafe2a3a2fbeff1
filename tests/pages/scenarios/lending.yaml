# research borrows prod's four GPUs, and its second job is evicted each time that prod comes back.
name: Lending by hand
duration: 1000s
allocator: {mode: direct, unused_guarantees: reclaim}
roles:
  prod: {guarantees: {gpus: 4}}
agents:
  - {name: node, count: 2, resources: {gpus: 4}}
frameworks:
  - name: train
    roles: [research]
    tasks:
      - {count: 2, resources: {gpus: 4}, duration: 2000s, recorded_wait: 0s}
  - name: serve
    roles: [prod]
    tasks:
      - {count: 2, gang: 2, resources: {gpus: 2}, arrival: 100s, duration: 50s, recorded_wait: 1h}
      - {resources: {gpus: 4}, arrival: 400s, duration: 100s, recorded_wait: 1h}
