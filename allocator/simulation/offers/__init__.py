"""Scheduling by offers: the allocator offers resources, and frameworks choose among them."""
