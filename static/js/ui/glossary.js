// What each term means, for a reader who has never met Mesos.

export const GLOSSARY = {
  agent: "A machine in the cluster. It owns resources such as cpus and memory, and runs tasks.",
  allocated: "Accepted by a framework and in use by its tasks. Mesos never takes it back by force.",
  allocator:
    "The part of the Mesos master that decides which framework is offered which resources.",
  "blocked: backfill":
    "When a job cannot start, it gets the earliest time at which it could. Later jobs may pass it only if, by their estimates, they will not delay that.",
  "blocked: skip":
    "A job that cannot start is passed over, and holds up nobody. A large job may then wait for a long time.",
  "blocked: wait":
    "A job that cannot start holds up the jobs behind it, except the guaranteed jobs of other roles.",
  borrowed:
    "What a role uses beyond its guarantee out of other roles' unused guarantees. What is lent is split among the borrowers by how far each is beyond its own.",
  "bounded slowdown":
    "The mean, over finished jobs, of wait plus running time divided by running time, which counts as at least 10 s. 1 means that no job waited.",
  breach:
    "A stretch of time in which a role is over its limit, or below its guarantee while it has tasks waiting.",
  consumed:
    "What counts against a role's quota: all that is reserved to it, plus the unreserved resources allocated to it and its subroles.",
  "direct scheduling":
    "The scheduler sees the waiting jobs and places them itself, as Slurm, YARN and Kubernetes do. There are no offers.",
  "dominant share":
    "The largest fraction of any one resource that a role holds. With 10% of the cpus and 40% of the memory, it is 40%.",
  drf: "Dominant Resource Fairness. Each role is measured by the resource it holds the largest fraction of, and the role with the smallest such share gets the next offer.",
  engine:
    "Both engines make the same offers. The fast one keeps indexes; the literal one recomputes everything, as the rules read.",
  evicted:
    "Stopped to make room for a guaranteed job or one of higher priority. The job loses its work and waits again.",
  filter:
    "A framework's “don't offer me this again for a while”, left on an agent when it declines an offer.",
  fragmentation:
    "The part of the cluster that is free while a job waits which would fit in the sum of it, but not in its pieces.",
  framework:
    "A scheduler, such as Marathon or Spark, that receives offers and launches its tasks on them.",
  guarantee:
    "The amount promised to a role. Until the role has it, that much is kept back from everyone else, even if it goes unused.",
  headroom:
    "Unreserved resources that nobody holds. The allocator keeps enough of them back to cover every guarantee that is not yet met.",
  "jain's index":
    "How evenly shares are spread: 1 when all are equal, and 1/n when one of n holds everything.",
  job: "Tasks that start together or not at all, and share one arrival and one duration. A job of several tasks is a gang.",
  jumped:
    "The simulator skips rounds in which nothing could change. They make no offers and take no time.",
  "kept back":
    "Free resources that are offered to nobody else, because a guarantee that is not yet met may need them.",
  lent: "The part of a role's unused guarantee that other roles are using.",
  limit:
    "The most that a role may consume. A limit of zero forbids the resource; with no limit there is no cap.",
  makespan: "The time from the start until the last task finishes.",
  "net launches":
    "Tasks launched, less those that were evicted or lost their agent, and had to launch again.",
  offer:
    "Free resources on one agent, put to one framework. It launches tasks on what it wants and declines the rest.",
  "offer order":
    "The order in which roles get first pick of an agent. Those short of a guarantee come first, and the sorter orders the rest. A role is passed over if its frameworks are suppressed or inactive (not asking), if it is at its limit, or if all that is free is kept back.",
  offered: "Out in an offer that has not been answered. Nobody else can have it meanwhile.",
  pending: "Tasks that have arrived and are waiting for an offer that fits them.",
  percentile: "p95 is the value that 95 in 100 stay under. p50 is the median.",
  placement:
    "Which agent a task gets, of those where it fits: the first, the fullest (pack), the emptiest (spread) or any (random).",
  preempt: "A job may evict running jobs of lower priority, unless a guarantee protects them.",
  "promised to subroles":
    "The sum of the guarantees below a role. It may not be more than the role's own guarantee.",
  quota: "A role's guarantee (the least it is promised) and limit (the most it may consume).",
  "recorded wait": "How long the job waited on the real cluster, as its trace says.",
  reserved:
    "Set aside on an agent for one role and its subroles. Nobody else is offered it, even when it is idle.",
  restart:
    "A job is stopped and queued again, because it was evicted or lost an agent. It starts its work from the beginning.",
  revision: "One saved version of a scenario. A run keeps the revision that it ran, and a what-if becomes one only when you keep it.",
  role: "A team or purpose that the cluster is shared between. Roles nest like folders: eng/ml is part of eng. The default role is *.",
  round: "One pass of the allocator over every agent, making offers. It runs once each interval.",
  seed: "Fixes every random choice, such as the order of agents. The same scenario and seed give the same run.",
  slowdown:
    "A task's wait plus its running time, divided by its running time. 1 means that it never waited.",
  stage:
    "A round prepares, serves the roles that are short of their guarantees, shares the remainder among all roles, and collects the grants into offers.",
  suppress:
    "A framework's “send me no offers until I ask”. Idle frameworks should do it, so that offers reach those with work.",
  "time to guarantee": "How long it took, from when its present guarantee was set, until the role first consumed all of it.",
  "unmet guarantee":
    "What a role still lacks of its guarantee, or what its subroles lack of theirs together, whichever is more.",
  "unused guarantees: keep":
    "What a role leaves unused of its guarantee stays idle, so that it is there at once.",
  "unused guarantees: lend":
    "Others may use what a role leaves unused of its guarantee. To get it back, the role waits for their jobs to end.",
  "unused guarantees: reclaim":
    "Others may use what a role leaves unused of its guarantee. Their jobs are evicted when the role wants it back.",
  utilisation: "The fraction of the cluster's total that is allocated to tasks.",
  weight:
    "How much a role is entitled to beside its siblings. Weight 2 earns twice the share of weight 1, when both have work waiting.",
  "work lost":
    "What jobs held, times how long they had run, when they were stopped and had to start again.",
};
