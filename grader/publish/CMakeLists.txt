cudalab_module(publish DEPENDS cudalab_student cudalab_course deps::archive)
