cudalab_module(picture DEPENDS cudalab_grade)
