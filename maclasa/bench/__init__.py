"""`maclasa bench`: every feature through every interface, and the peers, in one run."""
