"""All compiled code. Any edit in this folder recompiles every kernel."""
