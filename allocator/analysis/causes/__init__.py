"""Each cause of waiting: its words, its colour, who is behind it, and what could end it.

`judge.py` decides which cause an agent has. The modules here each describe a family of causes.
"""

from allocator.analysis.causes import agents, offers, order, queues, quotas, tasks
from allocator.analysis.causes.description import DESCRIPTIONS, description_of

__all__ = [
    "DESCRIPTIONS",
    "agents",
    "description_of",
    "offers",
    "order",
    "queues",
    "quotas",
    "tasks",
]
