"""Runs `deploy/` on one machine, and breaks it.

Each pod is a set of namespaces, with the command and environment that the manifests and the
Dockerfile give it. They share a bridge that has no route out. It needs Linux, root and kustomize.
"""
