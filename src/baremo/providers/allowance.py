"""The token limit of a judge's reply, where the config has none.

OpenAI, Azure and Bedrock count the whole limit against the rate limit, used or not.
"""

_FEW_TOKENS = 512
_LONG_TO_LEARN = 3
_TOLERABLE_SHARE = 0.2


class Allowance:
    """Few tokens first, until so many replies need more that asking twice costs more."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._short = 0
        self._long = 0

    @property
    def first(self) -> int:
        often = self._long > _TOLERABLE_SHARE * (self._long + self._short)
        return self.most if often and self._long >= _LONG_TO_LEARN else _FEW_TOKENS

    def note(self, output_tokens: int) -> None:
        """The length of a reply that was of use."""
        needed_more = output_tokens > _FEW_TOKENS
        self._long += needed_more
        self._short += not needed_more
