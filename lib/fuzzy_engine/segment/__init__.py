"""A segment: the immutable arrays that hold some documents."""
