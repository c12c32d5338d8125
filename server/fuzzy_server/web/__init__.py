"""The web page: a thin adapter on the coordinator."""
