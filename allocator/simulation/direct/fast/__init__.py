"""The direct round from indexes. It passes over, in bulk, the candidates that cannot start."""

from allocator.simulation.direct.fast.dispatcher import FastDispatcher

__all__ = ["FastDispatcher"]
