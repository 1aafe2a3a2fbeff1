name: A slow master
description: >
  Eight hundred services run all the tasks that their limit allows, but never suppress their offers.
  The master cuts an offer for each of them on every agent and throws it away, so a round takes
  seconds. Builds arrive all the while. Their revives pile up behind the round that is under way.
duration: 1m
allocator:
  round_time: mesos
  event_rounds: true
  agent_order: id
roles:
  services: {limits: "cpus:800;mem:1638400"}
agents:
  - {name: node, count: 400, resources: "cpus:16;mem:65536;disk:100000;ports:[31000-32000]"}
frameworks:
  - name: service
    count: 800
    roles: [services]
    tasks: [{resources: "cpus:1;mem:2048", running_on: node}]
  - name: builds
    roles: [ci]
    behavior: {suppress_when_idle: true}
    tasks: [{count: 8, resources: "cpus:2;mem:4096", every: 7s, duration: 30s}]
  - name: tests
    roles: [ci]
    behavior: {suppress_when_idle: true}
    tasks: [{count: 5, resources: "cpus:4;mem:8192", arrival: 1s, every: 11s, duration: 30s}]
