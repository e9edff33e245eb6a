from baremo.config.section import Section


class IngestConfig(Section):
    pass
