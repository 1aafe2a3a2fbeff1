"""Finding a policy, such as a sorter or a placement, by the name that a scenario gives it."""

from typing import TypeVar

from allocator.errors import InputError

Policy = TypeVar("Policy")


class Registry(dict[str, Policy]):
    """The policies of one kind, by lower-case name. Looking up any other raises `InputError`."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def add(self, name: str, policy: Policy) -> Policy:
        if name in self:
            raise InputError(f'There is already a {self.kind} "{name}". Choose another name.')
        self[name] = policy
        return policy

    def __missing__(self, name: str) -> Policy:
        raise InputError(self.not_found(name))

    def not_found(self, name: str) -> str:
        """What to tell someone who asked for a name that is not here."""
        from difflib import get_close_matches  # Only errors need it, and start-up time counts.

        hints = [f' Did you mean "{close}"?' for close in get_close_matches(name, self, n=1)]
        return (
            f'There is no {self.kind} "{name}".{"".join(hints)} Use one of {", ".join(self)}, '
            "or load the plug-in that has it."
        )
