from baremo.config.section import Section


class HistoryConfig(Section):
    pass
