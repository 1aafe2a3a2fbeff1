"""Changes that would end a wait, each proven by reruns on several seeds."""

from allocator.analysis.remedies.remedy import Remedy, Unproven
from allocator.analysis.remedies.search import RemedySearch

__all__ = ["Remedy", "RemedySearch", "Unproven"]
