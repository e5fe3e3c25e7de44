cudalab_module(course DEPENDS cudalab_report deps::archive deps::utf8proc m)
