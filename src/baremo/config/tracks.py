from baremo.config.section import Section, Texts


class TracksConfig(Section):
    """What can change in the target. Paths are files, folders or globs in the project."""

    prompt: Texts = ()
    model: str | None = None
    documents: Texts = ()
    tools: Texts = ()
    version_url: str | None = None
    version_command: str | tuple[str, ...] | None = None
