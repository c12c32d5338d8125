"""What is indexed now: generations, packs, uploads, merging and watching."""
