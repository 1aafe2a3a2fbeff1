version: 1
name: Fair sharing in five turns
description: >-
  Two teams share one machine with 9 CPUs and 18 GB of memory. A databases task needs 1 CPU and
  4 GB, and a rendering task needs 3 CPUs and 1 GB. What is fair, when they want different things?

  Dominant resource fairness (DRF) measures each team by its dominant share: the largest fraction
  that it holds of any one resource. The team with the smaller share goes next. Step through the
  rounds on the rounds tab, and watch them take turns. By round 6 the CPUs have run out.
# The amounts are those of the worked example in Ghodsi et al., "Dominant Resource Fairness", 2011.
duration: 6s

allocator:
  agent_order: id

agents:
  - name: machine
    resources: {cpus: 9, mem: 18GB}

frameworks:
  - name: databases
    roles: [databases]
    # One task a turn, and no pause before the next offer, so that each round shows one decision.
    behavior: {max_tasks_per_offer: 1, refuse: 0s}
    tasks:
      - {count: 4, resources: {cpus: 1, mem: 4GB}}

  - name: rendering
    roles: [rendering]
    behavior: {max_tasks_per_offer: 1, refuse: 0s}
    tasks:
      - {count: 3, resources: {cpus: 3, mem: 1GB}}
