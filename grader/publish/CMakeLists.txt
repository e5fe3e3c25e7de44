cudalab_module(publish DEPENDS cudalab_course deps::archive)
