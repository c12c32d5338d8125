"""A joined cluster: the controller that keeps a corpus, and the front ends that follow it."""
