"""Quote words the way people do: nearly right."""

import random
from collections.abc import Sequence
from string import ascii_lowercase

# Misremembered words are mostly common ones, which are also the hardest to prune by.
COMMON = ("a", "all", "and", "great", "in", "little", "of", "old", "so", "that", "the", "very")


def misquote(words: Sequence[str], rng: random.Random) -> list[str]:
    """Mistype, replace, drop or add about one word in five, and at least one."""
    quoted = [[word] for word in words]
    # In another script, English slips would be found nowhere, which makes a search easy.
    foreign = 2 * sum(map(str.isascii, words)) < len(words)
    commons, letters = (words, "".join(words)) if foreign else (COMMON, ascii_lowercase)
    for position in rng.sample(range(len(words)), max(1, round(len(words) / 5))):
        word = words[position]
        other = rng.choice([common for common in commons if common != word] or COMMON)
        quoted[position] = rng.choice([[_mistype(word, letters, rng)], [other], [], [word, other]])
    return [word for group in quoted for word in group]


def _mistype(word: str, letters: str, rng: random.Random) -> str:
    at = rng.randrange(len(word))
    letter = rng.choice(letters.replace(word[at], "") or "x")
    typed = rng.choice([letter, word[at] + letter, "" if len(word) > 1 else letter])
    return word[:at] + typed + word[at + 1 :]
