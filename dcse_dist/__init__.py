"""Dependent co-substructure extraction (Yokoi et al. 2017) at corpus scale."""
