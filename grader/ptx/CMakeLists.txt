cudalab_module(ptx DEPENDS cudalab_util)
