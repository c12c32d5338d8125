"""Defines what a word is: how text is split and cleaned, word stems, and the similarity score."""
