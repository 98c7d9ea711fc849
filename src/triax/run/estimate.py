"""What the requests that are still to be made will take, roughly."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from triax.core.model import Model
from triax.core.requests import GenerationRequest, Request
from triax.core.text import likely_tokens

_AROUND_A_PROMPT = 8
_BRIEF_REPLY, _LONG_REPLY = 20, 400


@dataclass(frozen=True)
class Outlay:
    calls: int
    input_tokens: int
    output_tokens: int
    most_output_tokens: int
    """If every reply ran to its limit, as those of a model that reasons may."""
    cost: float | None
    most_cost: float | None

    @classmethod
    def of(cls, requests: Iterable[tuple[Request, bool]], model: Model) -> Self:
        """With each request, whether it asks for a long reply."""
        calls = read = written = most = 0
        for request, is_long in requests:
            count = model.calls(request)
            limit = request.max_tokens if isinstance(request, GenerationRequest) else count
            calls += count
            read += count * (
                likely_tokens(request.prompt + (request.system or "")) + _AROUND_A_PROMPT
            )
            written += min(limit, _LONG_REPLY if is_long else _BRIEF_REPLY)
            most += limit
        prices = model.info.prices
        costs = (prices.of(read, each) if prices else None for each in (written, most))
        return cls(calls, read, written, most, *costs)
