cudalab_module(advice DEPENDS cudalab_finding deps::cuda_headers deps::jansson)
