cudalab_module(report DEPENDS cudalab_finding deps::jansson)
