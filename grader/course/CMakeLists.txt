cudalab_module(course DEPENDS cudalab_report cudalab_speed deps::archive deps::utf8proc m)
