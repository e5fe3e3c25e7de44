cudalab_module(report DEPENDS cudalab_grade deps::jansson)
