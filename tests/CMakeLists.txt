# End-to-end tests, one folder an area.
cudalab_add_subfolders()
