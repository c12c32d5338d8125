"""What a word is: analyzers, stems and the matching rule."""
