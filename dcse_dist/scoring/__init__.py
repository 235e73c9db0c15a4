"""PHSIC, test-time DCSE, baselines and AUC."""
