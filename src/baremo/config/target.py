from typing import Literal

from baremo.config.section import Section


class TargetConfig(Section):
    kind: Literal["http", "chat", "python", "command", "recorded"]
