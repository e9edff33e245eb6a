from baremo.config.section import Section


class CalibrationConfig(Section):
    pass
