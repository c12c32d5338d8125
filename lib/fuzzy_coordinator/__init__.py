"""Each command's logic over the shards, and keeping a corpus current. `--dir` runs this."""
