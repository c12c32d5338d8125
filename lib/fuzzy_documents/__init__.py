"""Finds files, in a folder or a bucket, and reads them and their catalogue into documents."""
