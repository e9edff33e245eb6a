from baremo.config.section import Section


class ScheduleConfig(Section):
    pass
