from typing import Literal

from baremo.config.section import Section, Texts


class PrivacyConfig(Section):
    allow: Texts = ()
    names: Literal["model", "rules"] = "model"
