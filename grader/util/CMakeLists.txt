cudalab_module(util DEPENDS m)
