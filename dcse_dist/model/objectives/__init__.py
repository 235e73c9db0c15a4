"""A module an objective, under the name that the setting `objective` lists. It turns sums into the next field."""
