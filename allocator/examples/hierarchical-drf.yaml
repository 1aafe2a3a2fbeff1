version: 1
name: Starved by a sibling's GPUs
description: >-
  Shop and lab have equal weights. Training, in lab, holds all ten GPUs, which nobody else wants.
  That makes lab's dominant share 100%, so each CPU that comes free goes to shop, and lab's reports
  never start, although they want no GPU. Mesos's hierarchy works this way.

  Set the sorter to hdrf, and compare. H-DRF leaves a resource that is used up out of a parent's
  share, so reports and the shop get five CPUs each.
# The case is after Bhattacharya et al., "Hierarchical Scheduling for Diverse Datacenter Workloads", 2013.
duration: 10m

allocator:
  mode: direct
  sorter: drf

agents:
  - name: machine
    resources: {cpus: 10, gpus: 10}

frameworks:
  - name: web
    roles: [shop/web]
    tasks:
      - {count: 150, resources: {cpus: 1}, duration: 1m}

  - name: training
    roles: [lab/training]
    tasks:
      - {count: 10, resources: {gpus: 1}}

  - name: reports
    roles: [lab/reports]
    tasks:
      - {count: 60, resources: {cpus: 1}, duration: 1m, arrival: 10s}
