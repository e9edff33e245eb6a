from baremo.config.section import Section


class SampleConfig(Section):
    pass
