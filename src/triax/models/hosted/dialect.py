"""What an endpoint has refused, learnt from its errors and never from a model's name."""

import re
from typing import Any

from pydantic import BaseModel, Field

from triax.models.hosted.faults import Fault

_LIMITS = ("max_tokens", "max_completion_tokens")
_OPTIONAL = ("temperature", "seed", "stop", "stream_options")
_TOO_LARGE = re.compile(
    r"too large|at most|range|less than|maximum|exceed|between|[<>≤]|范围", re.I
)


class Dialect(BaseModel):
    dropped: list[str] = Field(default_factory=list)
    most_tokens: int | None = None
    top_logprobs: int = 20
    streams: bool = False

    def spoken(self, body: dict[str, Any]) -> dict[str, Any]:
        body = dict(body)
        if self.most_tokens:
            body["max_tokens"] = min(body["max_tokens"], self.most_tokens)
        if "max_tokens" in self.dropped:
            body["max_completion_tokens"] = body["max_tokens"]
        if "top_logprobs" in body:
            body["top_logprobs"] = self.top_logprobs
        if "system" in self.dropped and len(turns := body.get("messages", ())) > 1:
            body["messages"] = [
                {"role": "user", "content": "\n\n".join(t["content"] for t in turns)}
            ]
        if self.streams:
            body["stream"] = True
        return {name: value for name, value in body.items() if name not in self.dropped}

    def adapt(self, fault: Fault, sent: dict[str, Any]) -> bool:
        """Whether the request, spoken afresh, will differ in what was refused."""

        def names(parameter: str) -> bool:
            if fault.parameter in sent:
                return parameter == fault.parameter
            return parameter in sent and bool(re.search(rf"(?i)\b{parameter}\b", fault.message))

        if names("top_logprobs") and (asked := sent["top_logprobs"]) > 2:
            stated = [n for n in fault.numbers if 2 <= n < asked]
            if stated or asked > 5:
                self.top_logprobs = min(self.top_logprobs, max(stated, default=5))
                return True
        for name in filter(names, _LIMITS):
            if _TOO_LARGE.search(fault.message) and "unsupported" not in fault.message.lower():
                stated = [n for n in fault.numbers if 16 <= n < sent[name]]
                most = max(stated, default=sent[name] // 2)
                self.most_tokens = (
                    min(most, self.most_tokens or most) if most >= 16 else self.most_tokens
                )
                return most >= 16
            # That one token is too few says nothing against the parameter.
            is_refused = sent[name] > 1 or "support" in fault.message.lower()
            return is_refused and self._drop(name)
        for name in filter(names, _OPTIONAL):
            return self._drop(name)
        if not sent.get("stream") and re.search(r"(?i)stream", fault.message):
            self.streams = True
            return True
        if len(sent.get("messages", ())) > 1 and re.search(r"(?i)\bsystem\b", fault.message):
            return self._drop("system")
        return False

    def _drop(self, name: str) -> bool:
        self.dropped = sorted({*self.dropped, name})
        return True
