from baremo.config.section import Section, Texts


class HistoryConfig(Section):
    main_branch: Texts = ("main", "master")
