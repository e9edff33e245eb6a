from baremo.config.section import Count, Section, Share


class CalibrationConfig(Section):
    """What a judge must reach against the labels, and for how long that holds."""

    min_labels: Count = 10
    min_worst: Count = 3
    min_best: Count = 3
    min_agreement: Share = 0.8
    min_kappa: Share = 0.6
    max_forgiven: Share = 0.2
    max_age_days: Count = 90
