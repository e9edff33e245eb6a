from baremo.config.section import Section


class NotifyConfig(Section):
    pass
