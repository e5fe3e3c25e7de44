cudalab_module(finding DEPENDS cudalab_util)
