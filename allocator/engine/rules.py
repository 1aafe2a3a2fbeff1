"""What a framework may be offered. Both rounds and the explanations ask these same questions."""

from collections.abc import Sequence

from allocator.engine.agents import Agent
from allocator.engine.cluster import Cluster
from allocator.engine.config import Config
from allocator.engine.filters import Refusal
from allocator.engine.frameworks import Framework, Subscription
from allocator.resources import Bundle, Quantities
from allocator.resources.kinds import COUNTABLE


def is_offerable(cluster: Cluster, agent: Agent) -> bool:
    return agent.active and (cluster.whitelist is None or agent.hostname in cluster.whitelist)


def passes_constraints(subscription: Subscription, agent: Agent) -> bool:
    for group in subscription.constraints:
        for test in group:
            if not test.holds_for(agent.attribute(test.attribute)):
                break
        else:
            return True
    return not subscription.constraints


def is_gpu_agent(config: Config, agent: Agent) -> bool:
    return config.filter_gpu_resources and agent.has_gpus


def is_remote(config: Config, agent: Agent) -> bool:
    return agent.region is not None and agent.region != config.region


def withheld_for_gpus(config: Config, framework: Framework, agent: Agent) -> bool:
    return is_gpu_agent(config, agent) and "GPU_RESOURCES" not in framework.capabilities


def withheld_for_region(config: Config, framework: Framework, agent: Agent) -> bool:
    return is_remote(config, agent) and "REGION_AWARE" not in framework.capabilities


def admits(config: Config, subscription: Subscription, agent: Agent) -> bool:
    """Whether the framework may be offered anything at all on this agent."""
    return (
        not withheld_for_gpus(config, subscription.framework, agent)
        and not withheld_for_region(config, subscription.framework, agent)
        and passes_constraints(subscription, agent)
    )


def visible_part(subscription: Subscription, resources: Bundle) -> Bundle:
    """What the subscription's role may use, less what its framework has no capability for."""
    return resources.usable_by(subscription.role.path).without(subscription.framework.stripped)


def big_enough(offer: Bundle, minimum: Sequence[Quantities]) -> bool:
    if offer.meets is minimum:
        return True
    quantities = offer.quantities
    # Members of ranges and sets are counted only if the scalars do not settle it.
    if (quantities and meets_minimum(quantities, minimum)) or (
        offer.traits & COUNTABLE and (not minimum or meets_minimum(offer.sizes(), minimum))
    ):
        offer.meets = minimum
        return True
    return False


def meets_minimum(sizes: Quantities, minimum: Sequence[Quantities]) -> bool:
    for alternative in minimum:
        for name, amount in alternative.items():
            if name not in sizes or sizes[name] < amount:
                break
        else:
            return True
    return not minimum


def blocking_filter(subscription: Subscription, agent: Agent, offer: Bundle) -> Refusal | None:
    for refusal in subscription.filters.get(agent, ()):
        if refusal.blocks(agent, offer):
            return refusal
    return None
