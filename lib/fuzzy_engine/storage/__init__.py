"""What is kept on disk: packs of segments, and added documents."""
