"""What leaves a run to be shared. `sharing` has the one rule for all of it."""
